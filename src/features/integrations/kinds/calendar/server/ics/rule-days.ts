import { DAY, weekdayOf } from "@/lib/time/wall-time";
import type { Rule } from "./rule";

// Which days a rule falls on. A day is a number of days since 1970.

/** A rule's years, months, weeks or days, numbered so that any one can be found without counting up to it. */
type Periods = { holding(day: number): number; firstDay(period: number): number };

/** `month` counts from 0, and may run over. */
export function firstOfMonth(year: number, month: number): number {
  return new Date(0).setUTCFullYear(year, month, 1) / DAY;
}

export const yearOf = (day: number): number => new Date(day * DAY).getUTCFullYear();

export function periodsOf({ frequency, weekStart }: Rule): Periods {
  if (frequency === "YEARLY") return { holding: yearOf, firstDay: (year) => firstOfMonth(year, 0) };
  if (frequency === "MONTHLY") {
    return {
      holding: (day) => yearOf(day) * 12 + new Date(day * DAY).getUTCMonth(),
      firstDay: (month) => firstOfMonth(0, month),
    };
  }
  const [length, shift] = frequency === "WEEKLY" ? [7, weekStart - weekdayOf(0)] : [1, 0];
  return { holding: (day) => Math.floor((day - shift) / length), firstDay: (period) => period * length + shift };
}

/** Whether `day` is in the `nth` run of `size` days from `first`, or back from `end` if that is negative. */
function isNth(nth: number, day: number, [first, end]: [number, number], size = 1): boolean {
  return nth === Math.floor((day - first) / size) + 1 || nth === Math.floor((day - end) / size);
}

/** A week belongs to the year that has four of its days. */
function yearOfWeeks(day: number, weekStart: number): [number, number] {
  const weekOf = (within: number): number => within - ((weekdayOf(within) - weekStart + 7) % 7);
  const year = yearOf(weekOf(day) + 3);
  return [weekOf(firstOfMonth(year, 0) + 3), weekOf(firstOfMonth(year + 1, 0) + 3)];
}

/** What a rule leaves unsaid is as on its first day. */
function withDefaults(rule: Rule, startDay: number): Rule {
  const { frequency, weeks, yearDays, monthDays, weekdays, months } = rule;
  if (yearDays.length + monthDays.length + weekdays.length > 0) return rule;
  const date = new Date(startDay * DAY);
  if (frequency === "WEEKLY" || weeks.length > 0) return { ...rule, weekdays: [{ weekday: date.getUTCDay(), nth: 0 }] };
  if (frequency === "MONTHLY") return { ...rule, monthDays: [date.getUTCDate()] };
  if (frequency !== "YEARLY") return rule;
  return { ...rule, monthDays: [date.getUTCDate()], months: months.length > 0 ? months : [date.getUTCMonth() + 1] };
}

export function allows<Item>(list: Item[], test: (item: Item) => boolean): boolean {
  return list.length === 0 || list.some(test);
}

export function dayTest(rule: Rule, startDay: number): (day: number) => boolean {
  const { frequency, months, weeks, yearDays, monthDays, weekdays, weekStart } = withDefaults(rule, startDay);
  const hasNth = frequency === "MONTHLY" || frequency === "YEARLY";
  return (day) => {
    const date = new Date(day * DAY);
    const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
    const inMonth = (): [number, number] => [firstOfMonth(year, month), firstOfMonth(year, month + 1)];
    const inYear = (): [number, number] => [firstOfMonth(year, 0), firstOfMonth(year + 1, 0)];
    const counted = frequency === "YEARLY" && months.length === 0 ? inYear : inMonth;
    return (
      allows(months, (wanted) => wanted === month + 1) &&
      allows(
        weekdays,
        ({ weekday, nth }) => weekday === date.getUTCDay() && (!nth || !hasNth || isNth(nth, day, counted(), 7)),
      ) &&
      allows(monthDays, (nth) => isNth(nth, day, inMonth())) &&
      allows(yearDays, (nth) => isNth(nth, day, inYear())) &&
      allows(weeks, (nth) => isNth(nth, day, yearOfWeeks(day, weekStart), 7))
    );
  };
}
