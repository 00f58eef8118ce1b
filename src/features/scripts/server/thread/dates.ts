import { DateTime, type DateTimeUnit, type DurationLikeObject } from "luxon";

// QuickJS has no Intl, so zones and locales are worked out here. What a script left out arrives as null.

const LOCALE = "en-US";
const UNITS = ["year", "quarter", "month", "week", "day", "hour", "minute", "second"];

type When = string | number | null;
type Zone = string | null;
type LocalMethod = "toLocaleString" | "toLocaleDateString" | "toLocaleTimeString";

function valid(date: DateTime): DateTime<true> {
  if (!date.isValid) throw new RangeError(`Not a valid date: ${date.invalidExplanation ?? date.invalidReason}`);
  return date as DateTime<true>;
}

const toIso = (date: DateTime): string => valid(date).toISO({ suppressMilliseconds: true });

export function dateHelpers(ownZone: string): Record<string, (...values: never[]) => string> {
  const within = (zone: Zone): { zone: string; locale: string } => ({ zone: zone ?? ownZone, locale: LOCALE });

  /** Text with no offset is a time in the zone. PostgreSQL puts a space where ISO 8601 has a T. */
  function read(when: When, zone: Zone): DateTime<true> {
    if (typeof when === "number") return valid(DateTime.fromMillis(when, within(zone)));
    return valid(DateTime.fromISO(String(when).replace(" ", "T"), within(zone)));
  }

  return {
    format: (when: When, pattern: string | null, zone: Zone) =>
      pattern ? read(when, zone).toFormat(pattern) : toIso(read(when, zone)),
    parse: (text: string, pattern: string | null, zone: Zone) =>
      toIso(pattern ? DateTime.fromFormat(text, pattern, within(zone)) : read(text, zone)),
    add: (when: When, amount: DurationLikeObject, zone: Zone) => toIso(read(when, zone).plus(amount)),
    startOf(when: When, unit: DateTimeUnit, zone: Zone) {
      if (!UNITS.includes(unit)) throw new RangeError(`The unit must be one of: ${UNITS.join(", ")}.`);
      return toIso(read(when, zone).startOf(unit));
    },
    localDate: (method: LocalMethod, ms: number | null, locale: string | null, options: object | null) =>
      new Date(ms ?? Number.NaN)[method](locale ?? LOCALE, { timeZone: ownZone, ...options }),
    localNumber: (number: string, locale: string | null, options: object | null) =>
      Number(number).toLocaleString(locale ?? LOCALE, { ...options }),
  };
}
