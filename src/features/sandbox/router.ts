import { mutation, query } from "@/access/procedure";
import { router } from "@/server/trpc";
import { fileRefSchema, listFilesSchema } from "./schema";
import { deleteFile, listFiles, previewFile, restoreFile } from "./server/files";

export const sandboxRouter = router({
  list: query(listFilesSchema, listFiles),
  preview: query(fileRefSchema, previewFile),
  delete: mutation(fileRefSchema, deleteFile),
  restore: mutation(fileRefSchema, restoreFile),
});
