import type { Locale } from "@/i18n/locales";
import type { WorkdayRule } from "./schema";
import { DAY, dateText, weekdayOf } from "./time/wall-time";

/** A date that overrides the week: a day off, or a day that is worked whatever its weekday. */
export type SpecialDay = { works: boolean; name?: Record<Locale, string> };

/** Which days a workspace works, as plain dates. Part of the stored format. */
export type WorkCalendar = {
  /** Numbered as in cron, with Sunday as 0. */
  weekend: number[];
  /** By date, as "2027-01-05". */
  days: Record<string, SpecialDay>;
  /** The last date whose public holidays are known. Null if no country is chosen. */
  knownUntil: string | null;
};

/** The calendar of a workspace that has set none. */
export const PLAIN_WEEK: WorkCalendar = { weekend: [0, 6], days: {}, knownUntil: null };

export function specialDay({ days }: WorkCalendar, day: number): SpecialDay | undefined {
  return days[dateText(day * DAY)];
}

export function mayFireOn(calendar: WorkCalendar, rule: WorkdayRule, day: number): boolean {
  return specialDay(calendar, day)?.works ?? (rule === "skipHolidays" || !calendar.weekend.includes(weekdayOf(day)));
}

export function isPastData({ knownUntil }: WorkCalendar, day: number): boolean {
  return knownUntil !== null && day * DAY > Date.parse(knownUntil);
}
