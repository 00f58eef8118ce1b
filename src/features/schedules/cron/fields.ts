export const CRON_FIELD_NAMES = ["minute", "hour", "day", "month", "weekday"] as const;
export type CronFields = Record<(typeof CRON_FIELD_NAMES)[number], string>;

export const CRON_NICKNAMES = new Map([
  ["@hourly", "0 * * * *"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@weekly", "0 0 * * 0"],
  ["@monthly", "0 0 1 * *"],
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
]);

/** The five fields of a tidy expression, or null if it has another number of them. */
export function splitCron(cron: string): CronFields | null {
  const [minute, hour, day, month, weekday, extra] = (CRON_NICKNAMES.get(cron) ?? cron).replaceAll("?", "*").split(" ");
  return minute && hour && day && month && weekday && !extra ? { minute, hour, day, month, weekday } : null;
}

/** Only then is there a choice between matching either day field and matching both. */
export function restrictsBothDays({ day, weekday }: CronFields): boolean {
  return !day.startsWith("*") && !weekday.startsWith("*");
}

export function isOnceADay({ minute, hour }: CronFields): boolean {
  return /^\d+$/.test(minute) && /^\d+$/.test(hour);
}

export function hasFixedTimes({ minute, hour }: CronFields): boolean {
  return !minute.startsWith("*") && !hour.startsWith("*");
}
