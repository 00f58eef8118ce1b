import { idempotentMutation, mutation, query } from "@/access/procedure";
import { byIdSchema, pageSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { hasBots } from "./server/bot-channels";
import { createLinkCode, listLinks, removeLink } from "./server/links";
import { removeChannel } from "./server/remove-channel";

export const botsRouter = router({
  exist: query(hasBots),
  deleteChannel: mutation(byIdSchema, removeChannel),
  createLinkCode: idempotentMutation(createLinkCode),
  listLinks: query(pageSchema, listLinks),
  removeLink: mutation(byIdSchema, removeLink),
});
