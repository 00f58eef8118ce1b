import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { processWide } from "@/server/process-wide";

/** How many of one channel's destinations are sent to at once. Channels share no limit, so a dead one delays no other. */
export const SENDS_PER_CHANNEL = 10;
/** A send holds its files in memory. */
const LARGE_SENDS = 4;
const LULL_WAIT_MS = 50;

const room = processWide("roomForSends", () => ({
  sends: new Map<string, PQueue>(),
  largeSends: new Map<string, PQueue>(),
  allLarge: new PQueue({ concurrency: LARGE_SENDS }),
  stops: 0,
}));

function queueOf(queues: Map<string, PQueue>, channelId: string, concurrency: number): PQueue {
  const queue = queues.get(channelId) ?? new PQueue({ concurrency }).once("idle", () => queues.delete(channelId));
  queues.set(channelId, queue);
  return queue;
}

/** Runs a send when its channel has room. Gives null if the server began to stop before then. */
export async function queueSend<Result>(channelId: string, send: () => Promise<Result>): Promise<Result | null> {
  const { stops } = room;
  return queueOf(room.sends, channelId, SENDS_PER_CHANNEL).add(async () => (stops === room.stops ? send() : null));
}

const lulls = new WeakMap<PQueue, Promise<unknown>>();

/** Waits a moment while a channel has plenty to send. Those that waited then go on together, as one batch. */
export async function untilLull(channelId: string): Promise<void> {
  const queue = room.sends.get(channelId);
  if (!queue || queue.size < SENDS_PER_CHANNEL) return;
  const lull =
    lulls.get(queue) ??
    Promise.race([queue.onSizeLessThan(SENDS_PER_CHANNEL), sleep(LULL_WAIT_MS)]).then(() => lulls.delete(queue));
  lulls.set(queue, lull);
  await lull;
}

export function dropQueuedSends(): void {
  room.stops += 1;
}

/** Runs a send with large files when there is room. A channel has one at a time, so a dead one can't take all of it. */
export async function queueLargeSend<Result>(channelId: string, send: () => Promise<Result>): Promise<Result> {
  return queueOf(room.largeSends, channelId, 1).add(() => room.allLarge.add(send));
}
