import { deliver, finishSends, readyLanes, SENDS_PER_CHANNEL } from "@/engine/deliver/deliver";
import { startWakeLoop, type WakeLoop } from "@/lib/wake-loop";
import { log } from "@/server/log";

/** Empties the outbox, in a loop of its own so that no send delays a fire. It sleeps until a retry or a gap ends. */
export function startCourier(longestSleepMs: number): WakeLoop {
  const sending = new Map<string | null, Set<string>>();
  /** Each channel's lanes that the last pass found ready, so that a crowd of them needs no pass for each. */
  let ready = new Map<string | null, string[]>();
  let isStopped = false;

  async function pass(now: Date, latest: Date): Promise<Date> {
    const lanes = await readyLanes(now, latest);
    ready = new Map();
    for (const { lane, channelId, availableAt } of lanes) {
      if (availableAt > now) return availableAt;
      const busy = sending.get(channelId) ?? new Set();
      if (busy.has(lane)) continue;
      if (busy.size < SENDS_PER_CHANNEL) void drain(lane, channelId, busy);
      else if (!ready.get(channelId)?.push(lane)) ready.set(channelId, [lane]);
    }
    return latest;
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
