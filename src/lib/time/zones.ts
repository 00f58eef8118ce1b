import { memoize } from "../memoize";
import { DAY, dayOf, HOUR, MINUTE } from "./wall-time";

/** The offsets on one UTC day: `before` until the instant `changeAt`, `after` from then on. */
type DayOffsets = { before: number; after: number; changeAt: number };

const OFFSET = /GMT([+\u2212-])(\d+):(\d+)(?::(\d+))?/;
const offsetFormat = memoize(
  1000,
  (timeZone: string) => new Intl.DateTimeFormat("en-US", { timeZone, year: "numeric", timeZoneName: "longOffset" }),
);

/** NaN for an unknown zone. Reading "GMT+05:45" is several times quicker than Luxon's sum over a date's parts. */
function lookUpOffset(zone: string, instant: number): number {
  try {
    const [, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(offsetFormat(zone).format(instant)) ?? [];
    const offset = +hours * HOUR + +minutes * MINUTE + +seconds * 1000;
    return sign === "+" ? offset : 0 - offset;
  } catch {
    return Number.NaN;
  }
}

// Asking Intl takes several microseconds, and a crowd of tasks asks about the same few days.
const offsetsOn = memoize(50_000, (zone: string, day: number): DayOffsets => {
  let unchangedAt = day * DAY;
  let changeAt = unchangedAt + DAY;
  const before = lookUpOffset(zone, unchangedAt);
  const after = lookUpOffset(zone, changeAt);
  while (before !== after && changeAt - unchangedAt > 1) {
    const middle = Math.floor((unchangedAt + changeAt) / 2);
    if (lookUpOffset(zone, middle) === before) unchangedAt = middle;
    else changeAt = middle;
  }
  return { before, after, changeAt };
});

/** The offsets that can apply on a local day, which overlaps up to three UTC days. */
export const offsetsAround = memoize(50_000, (zone: string, day: number): DayOffsets => {
  const days = [day - 1, day, day + 1].map((utcDay) => offsetsOn(zone, utcDay));
  return days.find(({ before, after }) => before !== after) ?? offsetsOn(zone, day);
});

export function offsetAt(zone: string, instant: number): number {
  const { before, after, changeAt } = offsetsOn(zone, dayOf(instant));
  return instant < changeAt ? before : after;
}

export function toWall(zone: string, instant: number): number {
  return instant + offsetAt(zone, instant);
}

/** When the clock shows a wall time: never if a clock change skips it, twice if one repeats it. */
export function instantsShowing(zone: string, wall: number): number[] {
  const { before, after, changeAt } = offsetsAround(zone, dayOf(wall));
  const instants = wall - before < changeAt ? [wall - before] : [];
  if (wall - after >= changeAt) instants.push(wall - after);
  return instants;
}

/** A repeated wall time is its first instant. A skipped one comes later by the length of the gap. */
export function toInstant(zone: string, wall: number): number {
  return instantsShowing(zone, wall)[0] ?? wall - offsetsAround(zone, dayOf(wall)).before;
}

/** Like `toInstant`, but for a deadline: a skipped wall time is the last instant before the gap. */
export function toDeadline(zone: string, wall: number): number {
  return instantsShowing(zone, wall)[0] ?? offsetsAround(zone, dayOf(wall)).changeAt - 1;
}
