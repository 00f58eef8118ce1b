import { idempotentMutation, mutation, query } from "@/access/procedure";
import { byIdSchema, pageSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { hasBots } from "./server/bot-channels";
import { createLinkCode, listLinks, removeLink } from "./server/links";

export const botsRouter = router({
  exist: query(hasBots),
  createLinkCode: idempotentMutation(createLinkCode),
  listLinks: query(pageSchema, listLinks),
  removeLink: mutation(byIdSchema, removeLink),
});
