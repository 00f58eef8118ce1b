import { dueInstants, lookAhead, readyRuns } from "@/engine/schedule/agenda";
import { claimBatch } from "@/engine/schedule/claim";
import { startRuns } from "@/engine/schedule/start";
import { advanceRun } from "@/engine/step/advance";
import { watchClock } from "@/engine/upkeep/clock/watch";
import { keepUp } from "@/engine/upkeep/upkeep";
import { startWakeLoop } from "@/lib/wake-loop";
import { ordinarily, urgently } from "@/server/database/pool";
import { log } from "@/server/log";
import { signals } from "@/server/signals";
import type { Driver } from "../driver";
import { startCourier } from "./courier";

// Bounds how long a lapsed lease, another server's edit or a jump of the clock can go unnoticed.
const LONGEST_SLEEP_MS = 5000;
const SLEEP_AFTER_ERROR_MS = 1000;

/** Drives the engine from inside this process. It sleeps until the next due instant, and edits wake it. */
export function startRunner(): Driver {
  const advancing = new Set<string>();
  const courier = startCourier(LONGEST_SLEEP_MS);
  let upkeep: Promise<void> | undefined;
  let keptUpAt = 0;
  let looks: Date[] = [];

  async function pass(): Promise<Date> {
    const nextLook = new Date(Date.now() + LONGEST_SLEEP_MS);
    const { nextFireAt, hasOpenWork } = await lookAhead();
    const isDueBy = (instant: Date): boolean => nextFireAt !== null && nextFireAt <= instant;
    if (hasOpenWork || isDueBy(nextLook)) return work(isDueBy(new Date()));
    looks = [];
    upkeep ??= keepUpAside(new Date());
    return nextLook;
  }

  async function work(isFireDue: boolean): Promise<Date> {
    const claimed = isFireDue ? await claimBatch(looks, () => new Date()) : { hasPosted: false, mayBeMore: false };
    if (!claimed.mayBeMore) looks = [];
    const hasStarted = await startRuns();
    // A text run ends as it starts.
    if (claimed.hasPosted || hasStarted) courier.wake();
    const mayBeMore = claimed.mayBeMore || hasStarted;

    const now = new Date();
    const latest = new Date(+now + LONGEST_SLEEP_MS);
    const runs = await readyRuns(now, latest);
    for (const run of runs)
      if (run.availableAt <= now && !advancing.has(run.id)) void ordinarily(() => advance(run.id));
    if (!mayBeMore || Math.abs(+now - keptUpAt) > LONGEST_SLEEP_MS) upkeep ??= keepUpAside(now);
    if (mayBeMore) return now;

    const [nextDue = latest] = await dueInstants(latest, 1);
    const nextRetry = runs.find((run) => run.availableAt > now)?.availableAt ?? latest;
    return new Date(Math.min(+nextDue, +nextRetry));
  }

  async function advance(runId: string): Promise<void> {
    advancing.add(runId);
    try {
      if (!(await advanceRun(runId))) courier.wake();
      loop.wake();
    } catch (err) {
      log.error({ err, runId }, "A step broke off. It will be taken again when its lease lapses");
    } finally {
      advancing.delete(runId);
    }
  }

  /** The pass does not wait for this, so it delays no fire. */
  async function keepUpAside(now: Date): Promise<void> {
    keptUpAt = +now;
    await watchClock().catch((err) => log.error({ err }, "Could not follow the clock back"));
    await keepUp(now).catch((err) => log.error({ err }, "The engine's upkeep failed"));
    upkeep = undefined;
  }

  const loop = startWakeLoop(() =>
    urgently(pass).catch((err) => {
      log.error({ err }, "The engine could not tick");
      return new Date(Date.now() + SLEEP_AFTER_ERROR_MS);
    }),
  );
  signals.on("work", loop.wake).on("work", courier.wake);
  return {
    async stop() {
      signals.off("work", loop.wake).off("work", courier.wake);
      await loop.stop();
      await Promise.all([upkeep, courier.stop()]);
    },
  };
}
