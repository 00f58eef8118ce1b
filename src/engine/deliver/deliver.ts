import { setTimeout as sleep } from "node:timers/promises";
import { processWide } from "@/server/process-wide";
import { dropQueuedSends, SENDS_PER_CHANNEL } from "./room";
import { sendNext } from "./send-next";

export { readyLanes } from "@/features/channels/server/lanes";

/** How many of a channel's lanes a driver works at once: more than may send, so that some are read and recorded meanwhile. */
export const LANES_PER_CHANNEL = 6 * SENDS_PER_CHANNEL;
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
  dropQueuedSends();
  await Promise.race([Promise.allSettled(inFlight), sleep(SHUTDOWN_WAIT_MS, undefined, { ref: false })]);
}
