import { idempotentMutation } from "@/access/procedure";
import { router } from "@/server/trpc";
import { importSchema } from "./schema";
import { importQwenpaw } from "./server/import";

export const importRouter = router({
  qwenpaw: idempotentMutation(importSchema, importQwenpaw),
});
