import { eventType, Inngest } from "inngest";
import { z } from "zod";
import { log } from "@/server/log";

// The client reads its URL and keys from the environment. Dev mode would run unsigned requests, so it stays off.
export const inngest = new Inngest({ id: "carillon", isDev: false, logger: log });

// Only ids and times cross Inngest. Prompts and results stay in the database.

/** Something is due at `at`, in epoch milliseconds. One event stands for every task due then. */
export const dueEvent = eventType("carillon/due", { schema: z.object({ at: z.number() }) });

/** A running run can take its next step from `at`. */
export const runReadyEvent = eventType("carillon/run.ready", {
  schema: z.object({ at: z.number(), runId: z.uuid(), workspaceId: z.uuid() }),
});

/** A destination can be sent its next part from `at`. `channelId` is empty if its channel was deleted. */
export const laneReadyEvent = eventType("carillon/lane.ready", {
  schema: z.object({ at: z.number(), lane: z.string(), channelId: z.string() }),
});
