import { setTimeout as sleep } from "node:timers/promises";
import { deliver, finishSends, LANES_PER_CHANNEL, readyLanes } from "@/engine/deliver/deliver";
import { startWakeLoop, type WakeLoop } from "@/lib/wake-loop";
import { log } from "@/server/log";

/** A pass reads every lane, and each that empties asks for another. So among many, passes keep apart. */
const REST = { lanesPerMs: 5, mostMs: 250 };

/** Empties the outbox, in a loop of its own so that no send delays a fire. It sleeps until a retry or a gap ends. */
export function startCourier(longestSleepMs: number): WakeLoop {
  const sending = new Map<string | null, Set<string>>();
  /** Each channel's lanes that the last pass found ready, so that a crowd of them needs no pass for each. */
  let ready = new Map<string | null, string[]>();
  let isStopped = false;

  async function pass(now: Date, latest: Date): Promise<Date> {
    const lanes = await readyLanes(now, latest);
    const due = lanes.filter(({ availableAt }) => availableAt <= now);
    ready = new Map();
    for (const { lane, channelId } of due) {
      const busy = sending.get(channelId) ?? new Set();
      if (busy.has(lane)) continue;
      if (busy.size < LANES_PER_CHANNEL) void drain(lane, channelId, busy);
      else if (!ready.get(channelId)?.push(lane)) ready.set(channelId, [lane]);
    }
    if (due.length > REST.lanesPerMs) await sleep(Math.min(REST.mostMs, due.length / REST.lanesPerMs));
    return lanes[due.length]?.availableAt ?? latest;
  }

  /** Empties a lane, and then each of its channel's that is waiting. */
  async function drain(first: string, channelId: string | null, busy: Set<string>): Promise<void> {
    sending.set(channelId, busy);
    let hasBrokenOff = false;
    for (let lane: string | undefined = first; lane && !isStopped; lane = ready.get(channelId)?.shift()) {
      busy.add(lane);
      try {
        while (!isStopped && (await deliver(lane)));
      } catch (err) {
        hasBrokenOff = true;
        log.error({ err, channelId }, "A send broke off. It will be looked at again when its lease lapses");
      }
      busy.delete(lane);
    }
    if (busy.size === 0) sending.delete(channelId);
    if (!hasBrokenOff) loop.wake();
  }

  const loop = startWakeLoop(() => {
    const now = new Date();
    const latest = new Date(+now + longestSleepMs);
    return pass(now, latest).catch((err) => {
      log.error({ err }, "The outbox could not be read");
      return latest;
    });
  });
  return {
    wake: loop.wake,
    async stop() {
      isStopped = true;
      await loop.stop();
      await finishSends();
    },
  };
}
