import { creatingProcedure, workspaceProcedure } from "@/access/procedure";
import { byIdSchema, pageSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { hasBots } from "./server/bot-channels";
import { createLinkCode, listLinks, removeLink } from "./server/links";
import { removeChannel } from "./server/remove-channel";

export const botsRouter = router({
  exist: workspaceProcedure.query(({ ctx }) => hasBots(ctx.actor)),
  deleteChannel: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => removeChannel(ctx.actor, input)),
  createLinkCode: creatingProcedure.mutation(({ ctx }) => createLinkCode(ctx.actor)),
  listLinks: workspaceProcedure.input(pageSchema).query(({ ctx, input }) => listLinks(ctx.actor, input)),
  removeLink: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => removeLink(ctx.actor, input)),
});
