import { DateTime } from "luxon";

/** An instant as a model is told it. */
export function inZone(instant: Date, zone: string): string {
  return DateTime.fromJSDate(instant, { zone }).toFormat("cccc yyyy-MM-dd HH:mm ('UTC'ZZ)", { locale: "en" });
}
