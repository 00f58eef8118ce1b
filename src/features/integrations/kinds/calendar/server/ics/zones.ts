import { DAY, dayOf, HOUR, MINUTE } from "@/lib/time/wall-time";
import { findZone } from "@/lib/time/zone-names";
import { offsetAt } from "@/lib/time/zones";
import { type Component, textOf } from "./components";
import { readRule } from "./rule";
import { firstOfMonth, yearOf } from "./rule-days";
import { repeats } from "./rule-times";
import { readStamp, stampsOf, Unreadable } from "./stamps";
import WINDOWS_ZONES from "./windows-zones.json";

/** How far a zone's clocks are ahead of UTC at an instant. */
export type Zone = (instant: number) => number;

type Change = { at: number; offset: number };

const OFFSET = /^(?:UTC|GMT)? ?([+-])(\d\d?)(?::?(\d\d))?(?:\d\d)?$/i;
const windowsZones = new Map(Object.entries(WINDOWS_ZONES).map(([name, zone]) => [name.toLowerCase(), zone]));

export function namedZone(name: string): Zone {
  return (instant) => offsetAt(name, instant);
}

export const wallIn = (zone: Zone, instant: number): number => instant + zone(instant);

/** As RFC 5545 has it: a repeated wall time is its first instant, and a skipped one has the offset from before. */
export function instantIn(zone: Zone, wall: number): number {
  const [before, after] = [zone(wall - DAY), zone(wall + DAY)];
  const isAfter = before !== after && zone(wall - before) !== before && zone(wall - after) === after;
  return wall - (isAfter ? after : before);
}

function readOffset(text: string): number | null {
  const [, sign, hours, minutes = "0"] = OFFSET.exec(text) ?? [];
  return sign ? Number(`${sign}1`) * (Number(hours) * HOUR + Number(minutes) * MINUTE) : null;
}

/** A STANDARD or DAYLIGHT part: when it first begins, and each time that it does in a year. */
function readObservance(part: Component): { first: Change; offsetBefore: number; changesIn(year: number): Change[] } {
  const offset = readOffset(textOf(part, "TZOFFSETTO"));
  if (offset === null) throw new Unreadable("its zone has no offset");
  const offsetBefore = readOffset(textOf(part, "TZOFFSETFROM")) ?? offset;
  const start = readStamp(textOf(part, "DTSTART") || "16010101").wall;
  const listed = [start, ...stampsOf(part, "RDATE").map(({ wall }) => wall)];
  const rule = textOf(part, "RRULE") ? readRule(textOf(part, "RRULE")) : null;
  if (rule && rule.frequency !== "YEARLY") throw new Unreadable("its zone does not change yearly");
  const until = rule?.until ? rule.until.wall + (rule.until.zone ? offsetBefore : 0) : Infinity;
  const changeAt = (wall: number): Change => ({ at: wall - offsetBefore, offset });
  return {
    first: changeAt(start),
    offsetBefore,
    changesIn(year) {
      const [from, to] = [firstOfMonth(year, 0) * DAY, firstOfMonth(year + 1, 0) * DAY - 1];
      const ruled = rule ? repeats(rule, start, from, Math.min(to, until)) : [];
      return [...listed.filter((wall) => wall >= from && wall <= to), ...ruled].map(changeAt);
    },
  };
}

/** None if any is damaged, since the rest would give wrong times. The zone then counts as not described. */
function observancesOf(description: Component): ReturnType<typeof readObservance>[] {
  try {
    return description.children.map(readObservance);
  } catch (error) {
    if (error instanceof Unreadable) return [];
    throw error;
  }
}

function describedZone(description: Component): Zone | null {
  const parts = observancesOf(description).sort((a, b) => a.first.at - b.first.at);
  const [earliest] = parts;
  if (!earliest) return null;
  const years = new Map<number, Change[]>();
  return (instant) => {
    for (let year = yearOf(dayOf(instant) + 1); year >= yearOf(dayOf(earliest.first.at)); year--) {
      const changes = years.get(year) ?? parts.flatMap((part) => part.changesIn(year)).sort((a, b) => b.at - a.at);
      years.set(year, changes);
      const last = changes.find(({ at }) => at <= instant);
      if (last) return last.offset;
    }
    return earliest.offsetBefore;
  };
}

/** An IANA name comes before the file's own description, which is often old or covers only some years. */
function findIn(calendar: Component, name: string): Zone | null {
  // Outlook, Thunderbird and Evolution may put their own names first.
  const iana = findZone(name) ?? findZone(/\/(utc)$/i.exec(name)?.[1] ?? name.split("/").slice(-2).join("/"));
  if (iana) return namedZone(iana);
  const description = calendar.children.find((child) => child.name === "VTIMEZONE" && textOf(child, "TZID") === name);
  const described = description && describedZone(description);
  if (described) return described;
  const offset = readOffset(name);
  if (offset !== null) return () => offset;
  const lowerCase = name.toLowerCase();
  const windows = windowsZones.get(lowerCase.replace(/ (standard|daylight) time/, ""));
  return windows ? namedZone(windows) : null;
}

/** Looks up the zones that a calendar names. Null is for one that it doesn't describe and nobody knows. */
export function zonesOf(calendar: Component): (name: string) => Zone | null {
  const known = new Map<string, Zone | null>();
  return (name) => {
    if (!known.has(name)) known.set(name, findIn(calendar, name.trim()));
    return known.get(name) ?? null;
  };
}
