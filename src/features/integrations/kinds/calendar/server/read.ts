import { withinFetchTime } from "@/server/guarded-fetch";
import { accountOf, type CalendarConnection } from "./account";
import { asking, fetchObjects, findCalendars } from "./caldav";
import { fetchFeed } from "./feed";
import type { EventsJob, FoundEvents } from "./ics/events";
import type { Window } from "./ics/series";
import { fault } from "./request";
import { inThread } from "./thread";

/** One calendar's events. `name` is empty for a feed. */
type CalendarReading = FoundEvents & { name: string };

/** `files` is null for a calendar that the account lists, but may not read. */
type Fetched = { name: string; files: EventsJob["files"] | null };

const CALENDARS_AT_ONCE = 4;

async function fetchAll(connection: CalendarConnection, window: Window, runSignal?: AbortSignal): Promise<Fetched[]> {
  const account = accountOf(connection);
  if (connection.config.source === "feed") return [{ name: "", files: await fetchFeed(account, runSignal) }];
  return withinFetchTime(runSignal, async (signal) => {
    const ask = asking(account, signal);
    const calendars = await findCalendars(ask, account.url);
    const fetched: Fetched[] = [];
    while (calendars.length > 0) {
      const some = calendars
        .splice(0, CALENDARS_AT_ONCE)
        .map(async (calendar) => ({ name: calendar.name, files: await fetchObjects(ask, calendar, window) }));
      fetched.push(...(await Promise.all(some)));
    }
    if (fetched.every(({ files }) => !files)) throw fault("forbidden");
    return fetched;
  });
}

/** Reads afresh each time, so that a meeting that was just moved is where it now is. */
export async function readConnection(
  connection: CalendarConnection,
  window: Window,
  zone: string,
  signal?: AbortSignal,
): Promise<CalendarReading[]> {
  const addresses = connection.config.source === "caldav" ? [connection.config.user] : [];
  const readings: CalendarReading[] = [];
  for (const { name, files } of await fetchAll(connection, window, signal)) {
    const found = files
      ? await inThread("findEvents", { files, window, zone, addresses }, signal)
      : { events: [], warnings: [`${JSON.stringify(name)} is left out, since this account may not read it.`] };
    if (typeof found === "string") throw fault(found);
    readings.push({ name, ...found });
  }
  return readings;
}
