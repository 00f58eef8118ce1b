import { DAY, dayOf, sinceMidnight, weekdayOf } from "@/lib/time/wall-time";
import { toInstant, toWall } from "@/lib/time/zones";

type SummaryTiming = { weekday: number | null; time: string };

/** Each day has one instant for it, whatever the clocks do. */
export function nextSummaryAt({ weekday, time }: SummaryTiming, zone: string, after: Date): Date {
  for (let day = dayOf(toWall(zone, +after)) - 1; ; day += 1) {
    const at = toInstant(zone, day * DAY + sinceMidnight(time));
    if (at > +after && (weekday === null || weekdayOf(day) === weekday)) return new Date(at);
  }
}

/** The midnight that begins the last `days` days, today among them. */
export function startOfDays(days: number, zone: string, now: Date): Date {
  return new Date(toInstant(zone, (dayOf(toWall(zone, +now)) - days + 1) * DAY));
}
