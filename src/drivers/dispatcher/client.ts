import { eventType, Inngest } from "inngest";
import { z } from "zod";
import { log } from "@/server/log";

// The client reads its URL and keys from the environment. Dev mode would run unsigned requests, so it stays off.
export const inngest = new Inngest({ id: "carillon", isDev: false, logger: log });

/** The watchdog sends again for whatever is left undone, and sooner than Inngest would retry. */
export const NO_RETRIES = { retries: 0 } as const;

// Only a time crosses Inngest, in epoch milliseconds. The database says what there is to do then.
const schema = z.object({ at: z.number() });

/** Something is due at `at`. One event stands for every task due then. */
export const dueEvent = eventType("carillon/due", { schema });

/** Some run can start, or take its next step, from `at`. */
export const runReadyEvent = eventType("carillon/run.ready", { schema });

/** Some destination can be sent its next part from `at`. */
export const laneReadyEvent = eventType("carillon/lane.ready", { schema });
