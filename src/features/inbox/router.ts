import { workspaceProcedure } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { listInboxSchema, readAllSchema } from "./schema";
import { countUnread, getInboxItem, listInbox, markAllRead, markRead, markUnread } from "./server/inbox";

export const inboxRouter = router({
  list: workspaceProcedure.input(listInboxSchema).query(({ ctx, input }) => listInbox(ctx.actor, input)),
  get: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getInboxItem(ctx.actor, input)),
  unread: workspaceProcedure.query(({ ctx }) => countUnread(ctx.actor)),
  markRead: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => markRead(ctx.actor, input)),
  markUnread: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => markUnread(ctx.actor, input)),
  markAllRead: workspaceProcedure.input(readAllSchema).mutation(({ ctx, input }) => markAllRead(ctx.actor, input)),
});
