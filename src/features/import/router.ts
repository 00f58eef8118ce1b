import { creatingProcedure } from "@/access/procedure";
import { router } from "@/server/trpc";
import { importSchema } from "./schema";
import { importQwenpaw } from "./server/import";

export const importRouter = router({
  qwenpaw: creatingProcedure.input(importSchema).mutation(({ ctx, input }) => importQwenpaw(ctx.actor, input)),
});
