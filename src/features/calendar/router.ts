import { idempotentMutation, mutation, query } from "@/access/procedure";
import { router } from "@/server/trpc";
import { daySchema, rangeSchema } from "./schema";
import { createFeed, getFeed, revokeFeed } from "./server/feed";
import { getRange, listDay } from "./server/read";

export const calendarRouter = router({
  range: query(rangeSchema, getRange),
  day: query(daySchema, listDay),
  feed: query(getFeed),
  createFeed: idempotentMutation(createFeed),
  revokeFeed: mutation(revokeFeed),
});
