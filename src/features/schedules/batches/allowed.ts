import { dayOf, distinctWeekdays, LAST_INSTANT, weekdayOf } from "@/lib/time/wall-time";
import { hoursAfter } from "../active-hours";
import { splitCron } from "../cron/fields";
import { readWeekdays } from "../cron/presets";
import { isRepeating } from "../kinds";
import type { RepeatingSchedule, Schedule, WorkCalendar } from "../schema";
import { mayFireOn, specialDay } from "../work-calendar";
import { batchesOf } from "./all";
import { type Batch, countUpTo, slice } from "./batch";

/** A schedule that is turned away on this many of its days in a row is taken never to fire again. */
const MAX_BARREN_DAYS = 500;
/** So is a cron that is turned away for longer than this, within which every kind of year comes again. */
const MAX_BARREN_SPAN = 41 * 366;

/** `since` is the day on which it was last let through, or on which the search began. */
function isSpent({ kind }: RepeatingSchedule, barren: number, since: number, day: number): boolean {
  return barren >= MAX_BARREN_DAYS || (kind === "cron" && day - since > MAX_BARREN_SPAN);
}

/** The fires within the active hours, by the local day that they belong to. The calendar plays no part. */
export function* firesByDay(
  schedule: RepeatingSchedule,
  after: number,
  anchor: number,
): Generator<{ day: number; batch: Batch }> {
  const active = schedule.kind === "days" ? undefined : schedule.activeHours;
  const weekdays = distinctWeekdays(active?.weekdays);
  for (let from = after, barren = 0, since = dayOf(after); from < LAST_INSTANT; barren++) {
    if (isSpent(schedule, barren, since, dayOf(from))) return;
    const { day, opens, closes } = hoursAfter(from, schedule.timezone ?? "UTC", active);
    let next = Number.POSITIVE_INFINITY;
    for (const batch of batchesOf(schedule, from, anchor)) {
      const start = countUpTo(batch, Math.max(from, opens - 1));
      const end = countUpTo(batch, closes);
      if (end > start && weekdays.includes(weekdayOf(day))) {
        [barren, since] = [0, day];
        yield { day, batch: slice(batch, start, end) };
      }
      if (end === batch.size) continue;
      next = batch.at(end);
      break;
    }
    from = next - 1;
  }
}

/** "Monday to Friday, on working days only" means the working week, so it must reach a make-up Saturday too. */
function withWholeWeek(schedule: RepeatingSchedule, { weekend }: WorkCalendar): RepeatingSchedule {
  if (schedule.workdays !== "only" || schedule.kind === "days") return schedule;
  const isWorkingWeek = (weekdays?: number[] | null): boolean =>
    Boolean(weekdays) && distinctWeekdays([...(weekdays ?? []), ...weekend]).length === 7;

  const widened = { ...schedule };
  if (widened.activeHours && isWorkingWeek(widened.activeHours.weekdays)) {
    widened.activeHours = { ...widened.activeHours, weekdays: undefined };
  }
  if (widened.kind !== "cron") return widened;
  const fields = splitCron(widened.cron);
  if (fields?.day !== "*" || !isWorkingWeek(readWeekdays(fields.weekday))) return widened;
  return { ...widened, cron: Object.values({ ...fields, weekday: "*" }).join(" ") };
}

function* firesOnOpenDays(
  schedule: RepeatingSchedule,
  after: number,
  anchor: number,
  calendar: WorkCalendar,
): Generator<Batch> {
  let [barren, since] = [0, dayOf(after)];
  for (const { day, batch } of firesByDay(withWholeWeek(schedule, calendar), after, anchor)) {
    if (!schedule.workdays || mayFireOn(calendar, schedule.workdays, day)) {
      [barren, since] = [0, day];
      yield batch;
    } else if (specialDay(calendar, day)) {
      // Listed days off come to an end, however many there are. Weekends don't.
      since = day;
    } else if (isSpent(schedule, ++barren, since, day)) {
      return;
    }
  }
}

/** Like `batchesOf`, less the fires that a cron's active hours or the work calendar rule out. */
export function allowedBatches(
  schedule: Schedule,
  after: number,
  anchor: number,
  calendar: WorkCalendar,
): Iterable<Batch> {
  const isConfined = isRepeating(schedule) && (schedule.workdays || (schedule.kind === "cron" && schedule.activeHours));
  return isConfined ? firesOnOpenDays(schedule, after, anchor, calendar) : batchesOf(schedule, after, anchor);
}
