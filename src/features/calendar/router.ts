import { creatingProcedure, workspaceProcedure } from "@/access/procedure";
import { router } from "@/server/trpc";
import { daySchema, rangeSchema } from "./schema";
import { createFeed, getFeed, revokeFeed } from "./server/feed";
import { getRange, listDay } from "./server/read";

export const calendarRouter = router({
  range: workspaceProcedure.input(rangeSchema).query(({ ctx, input }) => getRange(ctx.actor, input)),
  day: workspaceProcedure.input(daySchema).query(({ ctx, input }) => listDay(ctx.actor, input)),
  feed: workspaceProcedure.query(({ ctx }) => getFeed(ctx.actor)),
  createFeed: creatingProcedure.mutation(({ ctx }) => createFeed(ctx.actor)),
  revokeFeed: workspaceProcedure.mutation(({ ctx }) => revokeFeed(ctx.actor)),
});
