import { setTimeout as sleep } from "node:timers/promises";
import { processWide } from "@/server/process-wide";
import { sendNext } from "./send-next";

export { readyLanes } from "@/features/channels/server/lanes";

/** How many of one channel's destinations are sent to at once. Channels share no limit, so a dead one delays no other. */
export const SENDS_PER_CHANNEL = 10;
const SHUTDOWN_WAIT_MS = 5000;

const inFlight = processWide("sends", () => new Set<Promise<unknown>>());

/**
 * Sends one part to one destination. Returns whether the next can follow at once. Calling it twice, early, or for a
 * lane with nothing in it does nothing.
 */
export function deliver(lane: string, clock = (): Date => new Date()): Promise<boolean> {
  const sending = sendNext(lane, clock).finally(() => inFlight.delete(sending));
  inFlight.add(sending);
  return sending;
}

/** At shutdown: a send that is cut off has an unknown outcome, so those on their way get a moment to end. */
export async function finishSends(): Promise<void> {
  await Promise.race([Promise.allSettled(inFlight), sleep(SHUTDOWN_WAIT_MS, undefined, { ref: false })]);
}
