import { workspaceProcedure } from "@/access/procedure";
import { router } from "@/server/trpc";
import { fileRefSchema, listFilesSchema } from "./schema";
import { deleteFile, listFiles, previewFile, restoreFile } from "./server/files";

export const sandboxRouter = router({
  list: workspaceProcedure.input(listFilesSchema).query(({ ctx, input }) => listFiles(ctx.actor, input)),
  preview: workspaceProcedure.input(fileRefSchema).query(({ ctx, input }) => previewFile(ctx.actor, input)),
  delete: workspaceProcedure.input(fileRefSchema).mutation(({ ctx, input }) => deleteFile(ctx.actor, input)),
  restore: workspaceProcedure.input(fileRefSchema).mutation(({ ctx, input }) => restoreFile(ctx.actor, input)),
});
