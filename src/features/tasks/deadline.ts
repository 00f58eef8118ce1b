import { DAY, dayOf, sinceMidnight } from "@/lib/time/wall-time";
import { toInstant, toWall } from "@/lib/time/zones";

/** A time of day such as "09:30", and where it is told. */
type Deadline = { time: string; zone: string };

/** The runs that can meet one day's deadline are those due from `since` on. */
type DeadlineWindow = { since: number; at: number };

/** Whether a task is due from one instant to another, both included. */
export type IsDue = (start: number, end: number) => boolean;

/** How much of an outage is searched for a deadline that it hid. */
const MOST_DAYS_BACK = 62;

const dayIn = (zone: string, instant: number): number => dayOf(toWall(zone, instant));
const instantOn = (day: number, { time, zone }: Deadline): number => toInstant(zone, day * DAY + sinceMidnight(time));

export function nextDeadline(deadline: Deadline, after: Date): Date {
  const today = dayIn(deadline.zone, +after);
  const at = instantOn(today, deadline);
  return new Date(at > +after ? at : instantOn(today + 1, deadline));
}

/** The deadlines from `first` to `now`, latest first. */
export function passedDeadlines(deadline: Deadline, first: Date, now: Date): number[] {
  const today = dayIn(deadline.zone, +now);
  const days = Array.from({ length: Math.min(MOST_DAYS_BACK, today - dayIn(deadline.zone, +first) + 1) }, (_, back) =>
    instantOn(today - back, deadline),
  );
  return days.filter((at) => at >= +first && at <= +now);
}

/**
 * Null if the task was not due for this deadline. A day's deadline is the first that follows its first fire, so a task
 * that runs only in the evening has until the next morning.
 */
export function windowOf(deadline: Deadline, at: number, isDue: IsDue): DeadlineWindow | null {
  const day = dayIn(deadline.zone, at);
  const [yesterday, today] = [day - 1, day].map((some) => toInstant(deadline.zone, some * DAY)) as [number, number];
  if (isDue(today, at)) return { since: today, at };
  const before = instantOn(day - 1, deadline);
  return !isDue(yesterday, before) && isDue(before + 1, today - 1) ? { since: before + 1, at } : null;
}
