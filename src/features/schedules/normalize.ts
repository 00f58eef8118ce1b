import { AppError } from "@/lib/errors";
import { parseTimeOfDay, parseTimestamp, type Timestamp, tidy } from "@/lib/time/parse";
import { refusal } from "@/lib/time/refusal";
import { DAY, dateText, isDateOnly, LAST_INSTANT } from "@/lib/time/wall-time";
import { requireZone } from "@/lib/time/zone-names";
import { instantsShowing, toInstant } from "@/lib/time/zones";
import { compileCron, tidyCron } from "./cron/parse";
import {
  type ActiveHours,
  type End,
  type IntervalSchedule,
  type Schedule,
  type ScheduleInput,
  scheduleInputSchema,
} from "./schema";

/** The zone that the schedule itself names. Only this one may stand in for a timestamp's missing offset. */
export function statedZone({ timezone }: ScheduleInput): string | null {
  return typeof timezone === "string" ? requireZone(timezone) : null;
}

/** A person writing a bare time means their own zone, and so does a model that has been told theirs. */
export function inOwnZone(schedule: ScheduleInput, { timezone }: { timezone: string }): ScheduleInput {
  return { ...schedule, timezone: schedule.timezone ?? timezone };
}

export function resolveTimestamp({ wall, offset }: Timestamp, zone: string | null, field: string): Date {
  const instant = offset === null ? zone && toInstant(zone, wall) : wall - offset;
  if (typeof instant !== "number") throw refusal("offsetMissing", field);
  if (instant < 0 || instant > LAST_INSTANT) throw refusal("dateOutOfRange", field);
  return new Date(instant);
}

function parseDateAndTime(text: string, field: string): Timestamp {
  const timestamp = parseTimestamp(text, field);
  if (!timestamp.hasTime) throw refusal("timeMissing", field);
  return timestamp;
}

function normalizeStart(text: string, zone: string | null): string {
  const timestamp = parseDateAndTime(text, "schedule.startAt");
  const instant = resolveTimestamp(timestamp, zone, "schedule.startAt");
  // As an instant, a skipped 02:30 would turn into 03:30 for every later fire as well.
  const skipped = zone && timestamp.offset === null && instantsShowing(zone, timestamp.wall).length === 0;
  return skipped ? new Date(timestamp.wall).toISOString().slice(0, -1) : instant.toISOString();
}

function normalizeEnd(input: Exclude<ScheduleInput, { kind: "once" | "manual" }>, zone: string | null): { end?: End } {
  const { until, count } = input.end ?? {};
  if (count !== undefined) return { end: { count } };
  if (until === undefined) return {};
  const timestamp = parseTimestamp(until, "schedule.end.until");
  if (!timestamp.hasTime) return { end: { until: dateText(timestamp.wall) } };
  return { end: { until: resolveTimestamp(timestamp, zone, "schedule.end.until").toISOString() } };
}

function normalizeActiveHours({ weekdays, ...typed }: ActiveHours): ActiveHours {
  const start = parseTimeOfDay(typed.start, "schedule.activeHours.start");
  const midnight = start === "00:00" ? "23:59" : "00:00";
  const end = tidy(typed.end) === "24:00" ? midnight : parseTimeOfDay(typed.end, "schedule.activeHours.end");
  if (start === end) throw refusal("activeHoursEqual", "schedule.activeHours.end");
  if (weekdays?.length === 0) throw refusal("noWeekday", "schedule.activeHours.weekdays");
  return { start, end, ...(weekdays && { weekdays }) };
}

function normalizeInterval(
  input: Extract<ScheduleInput, { kind: "interval" }>,
  zone: string | null,
  defaultZone: string,
): IntervalSchedule {
  const { kind, everySeconds, workdays } = input;
  if (input.activeHours && everySeconds * 1000 > DAY) throw refusal("intervalOverADay", "schedule.everySeconds");
  const activeHours = input.activeHours && normalizeActiveHours(input.activeHours);
  const { end } = normalizeEnd(input, zone);
  const needsZone = activeHours || workdays || (end && "until" in end && isDateOnly(end.until));
  const timezone = zone ?? (needsZone && requireZone(defaultZone));
  return {
    kind,
    everySeconds,
    ...(timezone && { timezone }),
    ...(activeHours && { activeHours }),
    ...(workdays && { workdays }),
    ...(end && { end }),
  };
}

/** The form in which a schedule is stored. Throws the refusal for one that can't be computed. */
export function normalizeSchedule(input: ScheduleInput, defaultZone: string): Schedule {
  const zone = statedZone(input);
  switch (input.kind) {
    case "cron": {
      const { kind, dayMatch, activeHours, workdays } = input;
      const cron = tidyCron(input.cron);
      compileCron(cron, dayMatch === "both");
      const timezone = zone ?? requireZone(defaultZone);
      return {
        kind,
        cron,
        timezone,
        ...(dayMatch && { dayMatch }),
        ...(activeHours && { activeHours: normalizeActiveHours(activeHours) }),
        ...(workdays && { workdays }),
        ...normalizeEnd(input, zone),
      };
    }
    case "interval":
      return normalizeInterval(input, zone, defaultZone);
    case "days": {
      const { kind, everyDays, workdays } = input;
      const startAt = normalizeStart(input.startAt, zone);
      const timezone = zone ?? requireZone(defaultZone);
      return { kind, startAt, everyDays, timezone, ...(workdays && { workdays }), ...normalizeEnd(input, zone) };
    }
    case "manual":
      return { kind: "manual", ...(zone && { timezone: zone }) };
    case "once": {
      const runAt = resolveTimestamp(parseDateAndTime(input.runAt, "schedule.runAt"), zone, "schedule.runAt");
      return { kind: "once", runAt: runAt.toISOString(), ...(zone && { timezone: zone }) };
    }
  }
}

/** Null if what is stored can't be computed. */
export function readSchedule(stored: unknown): Schedule | null {
  const { data } = scheduleInputSchema.safeParse(stored);
  try {
    // With no default, a schedule that has lost its zone is unreadable rather than silently moved.
    return data ? normalizeSchedule(data, "") : null;
  } catch (error) {
    if (error instanceof AppError) return null;
    throw error;
  }
}
