import { dueFires, nextFire } from "@/features/schedules/rules";
import type { Schedule, WorkCalendar } from "@/features/schedules/schema";
import type { Reason } from "@/i18n/reasons";
import { ownText } from "@/lib/quote";

const MAX_MISSED_RECORDS = 100;

type Timing = {
  schedule: Schedule;
  anchorAt: Date;
  nextRunAt: Date;
  graceSeconds: number;
  calendar?: WorkCalendar;
};

/** Why fires went unclaimed, and whether the latest of them may still run. */
export type Gap = { cause: "offline" | "paused"; mayRun: boolean };
export const OUTAGE: Gap = { cause: "offline", mayRun: true };
export const STILL_PAUSED: Gap = { cause: "paused", mayRun: false };

export type FirePlan = {
  fire: Date | null;
  missed: { at: Date; reason: Reason }[];
  nextRunAt: Date | null;
};

/** Accounts for every fire up to `now`: only the latest may run, and only within the grace. */
export function planFires(timing: Timing, gap: Gap, now: Date): FirePlan {
  const { schedule, anchorAt, nextRunAt, graceSeconds, calendar } = timing;
  if (nextRunAt > now) return { fire: null, missed: [], nextRunAt };

  const { recent, older } = dueFires(schedule, {
    first: nextRunAt,
    now,
    anchor: anchorAt,
    keep: MAX_MISSED_RECORDS + 1,
    calendar,
  });
  const latest = recent.at(-1) ?? nextRunAt;
  // Whole seconds, so that a grace of 0 still allows for the moment that claiming takes.
  const late = Math.floor((+now - +latest) / 1000);
  const fire = gap.mayRun && late <= graceSeconds ? latest : null;

  const skipped = fire ? recent.slice(0, -1) : recent;
  const listed = skipped.slice(-MAX_MISSED_RECORDS);
  const missed = listed.map((at): FirePlan["missed"][number] => {
    if (gap.cause === "paused") return { at, reason: { code: "missedPaused" } };
    if (at !== latest) return { at, reason: { code: "missedOffline" } };
    return { at, reason: { code: "missedGrace", values: { late, grace: graceSeconds } } };
  });

  const unlisted = skipped.slice(0, -MAX_MISSED_RECORDS);
  const to = unlisted.at(-1) ?? older?.to;
  if (to) {
    const count = unlisted.length + (older?.count ?? 0);
    const values = {
      count,
      from: ownText(nextRunAt.toISOString()),
      to: ownText(to.toISOString()),
      cause: ownText(gap.cause),
    };
    missed.unshift({ at: nextRunAt, reason: { code: "missedMany", values } });
  }
  return { fire, missed, nextRunAt: nextFire(schedule, now, anchorAt, calendar) };
}
