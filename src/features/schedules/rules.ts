import { parseTimestamp } from "@/lib/time/parse";
import { DAY, dateText } from "@/lib/time/wall-time";
import { firstFire, nextFires } from "./fires";
import { normalizeSchedule, resolveTimestamp, statedZone } from "./normalize";
import type { Preview, PreviewRequest } from "./schema";
import { calendarEffect } from "./skipped-days";
import { PLAIN_WEEK } from "./work-calendar";

export { findZone } from "@/lib/time/zone-names";
export { sameSchedule, sameTiming } from "./compare";
export { dueFires, type Tally, tallyFires } from "./fire-counts";
export { carriedCount, firstFire, nextFire, nextFires, runLimit, runsLeft } from "./fires";
export { inOwnZone, normalizeSchedule, readSchedule } from "./normalize";

/** With no `after`, this refuses whatever creating a task would. With one, a spent schedule gives an empty list. */
export function previewSchedule(
  request: PreviewRequest,
  defaultZone: string,
  now: Date,
  calendar = PLAIN_WEEK,
): Preview {
  const schedule = normalizeSchedule(request.schedule, defaultZone);
  const zone = statedZone(request.schedule);
  let after = now;
  if (typeof request.after === "string")
    after = resolveTimestamp(parseTimestamp(request.after, "after"), zone, "after");
  else firstFire(schedule, now, now, zone ?? defaultZone, calendar);
  const fires = nextFires(schedule, { after, anchor: after, count: request.count, calendar });
  const next = fires.map((fire) => fire.toISOString());
  const effect = calendarEffect(schedule, { after, anchor: after, fires }, calendar);
  if (!effect) return { next };
  const skipped = effect.skips.map(({ firstDay, lastDay }) => ({
    from: dateText(firstDay * DAY),
    to: dateText(lastDay * DAY),
  }));
  return { next, skipped, holidaysKnownUntil: calendar.knownUntil };
}
