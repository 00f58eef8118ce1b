import { deliver, finishSends, readyLanes, SENDS_PER_CHANNEL } from "@/engine/deliver/deliver";
import { startWakeLoop, type WakeLoop } from "@/lib/wake-loop";
import { log } from "@/server/log";

/** Empties the outbox, in a loop of its own so that no send delays a fire. It sleeps until a retry or a gap ends. */
export function startCourier(longestSleepMs: number): WakeLoop {
  const sending = new Map<string | null, Set<string>>();
  let isStopped = false;

  async function pass(now: Date, latest: Date): Promise<Date> {
    for (const { lane, channelId, availableAt } of await readyLanes(now, latest)) {
      if (availableAt > now) return availableAt;
      void drain(lane, channelId);
    }
    return latest;
  }

  async function drain(lane: string, channelId: string | null): Promise<void> {
    const lanes = sending.get(channelId) ?? new Set();
    if (lanes.has(lane) || lanes.size >= SENDS_PER_CHANNEL) return;
    sending.set(channelId, lanes.add(lane));
    try {
      while (!isStopped && (await deliver(lane)));
      loop.wake();
    } catch (err) {
      log.error({ err, channelId }, "A send broke off. It will be looked at again when its lease lapses");
    } finally {
      lanes.delete(lane);
      if (lanes.size === 0) sending.delete(channelId);
    }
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
