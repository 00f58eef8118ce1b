import { type Component, decode, type FileFault, readCalendars, textOf } from "./components";
import { type CalendarEvent, type Details, detailsOf, eventOf, oneLine, titleOf } from "./describe";
import { type Entry, instantOf, readEntry, type Zones } from "./entry";
import { type Occurrence, occurrencesOf, onlyOccurrence, type Window } from "./series";
import { Unreadable } from "./stamps";
import { namedZone, zonesOf } from "./zones";

export type EventsJob = {
  /** A feed's bytes, or the objects of a CalDAV calendar. */
  files: (string | { bytes: Uint8Array; charset?: string })[];
  window: Window;
  /** The owner's. */
  zone: string;
  /** Those by which the owner may be invited. */
  addresses: string[];
};

/** `at` is the instant by which events are put in order. */
export type FoundEvents = { events: { at: number; event: CalendarEvent }[]; warnings: string[] };
type EventsFault = FileFault | "tooMany";

/** The main thread must take the result in, so it has a limit in both. */
const MAX_EVENTS = 10_000;
const MAX_CHARS = 8_000_000;
/** A series with more in one window would crowd out the rest, so only a few of it are given. */
const MAX_OF_SERIES = 1000;
const FEW = 3;
const MAX_WARNINGS = 5;

type Warn = (component: Component, problem: string) => void;

function orWarn<Result>(component: Component, warn: Warn, read: () => Result[], lost: string): Result[] | null {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    warn(component, `${lost}: ${oneLine(error.message)}`);
    return null;
  }
}

/** The entries of each event. A server may keep a series and its changes in separate objects. */
function entriesByUid(calendars: Component[], ownerZone: string, warn: Warn): Entry[][] {
  const owner = namedZone(ownerZone);
  const groups = new Map<unknown, Entry[]>();
  for (const calendar of calendars) {
    const find = zonesOf(calendar);
    const zones: Zones = { find, owner, home: find(textOf(calendar, "X-WR-TIMEZONE")) ?? owner };
    for (const component of calendar.children.filter(({ name }) => name === "VEVENT")) {
      const entries = orWarn(component, warn, () => [readEntry(component, zones)], "is left out") ?? [];
      const uid = textOf(component, "UID") || component;
      if (!groups.get(uid)?.push(...entries)) groups.set(uid, entries);
    }
  }
  return [...groups.values()];
}

function newest(entries: Entry[], keyOf: (entry: Entry) => unknown): Entry[] {
  const inOrder = entries.toSorted((a, b) => a.sequence - b.sequence);
  return [...new Map(inOrder.map((entry) => [keyOf(entry), entry])).values()];
}

function bounded(series: Entry, changes: Entry[], window: Window, warn: Warn): Occurrence[] {
  const found: Occurrence[] = [];
  for (const occurrence of occurrencesOf(series, changes, window)) {
    if (found.push(occurrence) <= MAX_OF_SERIES) continue;
    warn(series.component, `repeats over ${MAX_OF_SERIES} times in this window, so only ${FEW} are given`);
    return found.slice(0, FEW);
  }
  return found;
}

function occurrencesOfEvent(entries: Entry[], window: Window, warn: Warn): Occurrence[] {
  const changes = newest(
    entries.filter(({ replaces }) => replaces),
    (change) => change.replaces && instantOf(change.replaces, change),
  );
  const versions = entries.filter(({ replaces }) => !replaces);
  const sequence = versions.reduce((highest, version) => Math.max(highest, version.sequence), -Infinity);
  // Careless feeds give many events one UID, so only an older version or an exact twin is dropped.
  const current = newest(
    versions.filter((version) => version.sequence === sequence),
    ({ start, component }) => versions.length > 1 && `${start} ${titleOf(component)}`,
  );
  const alone = (some: Entry[]): Occurrence[] => some.flatMap((entry) => onlyOccurrence(entry, window));
  // Someone who is invited to one occurrence gets no series.
  if (current.length === 0) return alone(changes);
  return current.flatMap((series, index) => {
    const own = index === 0 ? changes : [];
    const all = orWarn(series.component, warn, () => bounded(series, own, window, warn), "may repeat in this window");
    return all ?? alone([series, ...own]);
  });
}

/** The events that overlap a window. Whatever could not be read is named in a warning, and spoils nothing else. */
export function findEvents({ files, window, zone, addresses }: EventsJob): FoundEvents | EventsFault {
  const calendars: Component[] = [];
  const warnings = new Set<string>();
  for (const file of files) {
    const read = readCalendars(typeof file === "string" ? file : decode(file.bytes, file.charset));
    if (typeof read !== "string") for (const calendar of read) calendars.push(calendar);
    else if (typeof file === "string") warnings.add("An event is left out, since the server's copy is damaged.");
    else return read;
  }
  // Google names a person's calendar after their address.
  const names = calendars.slice(0, 1).map((calendar) => textOf(calendar, "X-WR-CALNAME"));
  const own = [...addresses, ...names].filter(Boolean).map((address) => address.toLowerCase());

  const warn: Warn = (component, problem) => warnings.add(`${JSON.stringify(titleOf(component))} ${problem}.`);
  const events: FoundEvents["events"] = [];
  let chars = 0;
  for (const entries of entriesByUid(calendars, zone, warn)) {
    const series = entries.find(({ replaces }) => !replaces)?.component;
    const described = new Map<Entry, Details>();
    for (const occurrence of occurrencesOfEvent(entries, window, warn)) {
      const { entry, start } = occurrence;
      const details = described.get(entry) ?? detailsOf(entry.component, series, own);
      described.set(entry, details);
      if (entry.unknownZone)
        warn(entry.component, `may be at another time: zone ${oneLine(entry.unknownZone)} is unknown`);
      if (`${details.title}${details.location}`.includes("\uFFFD"))
        warnings.add("Some text is garbled: it is not UTF-8.");
      events.push({ at: start, event: eventOf(occurrence, details, zone) });
      chars += JSON.stringify(details).length;
      if (events.length > MAX_EVENTS || chars > MAX_CHARS) return "tooMany";
    }
  }
  const more = warnings.size > MAX_WARNINGS ? [`${warnings.size - MAX_WARNINGS} more events have such faults.`] : [];
  return { events, warnings: [...[...warnings].slice(0, MAX_WARNINGS), ...more] };
}
