import { DAY } from "@/lib/time/wall-time";
import type { Window } from "./ics/series";
import type { Resource } from "./multistatus";
import { type Account, fault, send } from "./request";
import { inThread } from "./thread";

type DavCalendar = { url: URL; name: string };
/** `resources` is null if the reply is not WebDAV's. `url` is where it came from in the end. */
type Answer = { url: URL; status: number; resources: Resource[] | null };
type Ask = (method: "PROPFIND" | "REPORT", url: URL, depth: 0 | 1, body: string) => Promise<Answer>;

const MAX_CALENDARS = 50;
const OBJECTS_AT_ONCE = 100;
/** Servers misjudge whole days, floating times and a series that was moved part-way, so they are asked for more. */
const MARGIN = 8 * DAY;

const xml = (root: string, content: string): string =>
  `<?xml version="1.0" encoding="utf-8"?><${root} xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">${content}</${root}>`;
const propfind = (...names: string[]): string =>
  xml("d:propfind", `<d:prop>${names.map((name) => `<${name}/>`).join("")}</d:prop>`);
const ABOUT = ["d:resourcetype", "d:displayname", "c:supported-calendar-component-set"];
const DATA = "<d:prop><d:getetag/><c:calendar-data/></d:prop>";

export function asking(account: Account, signal: AbortSignal): Ask {
  return async (method, to, depth, body) => {
    const headers = { depth: String(depth), "content-type": "application/xml; charset=utf-8" };
    const reply = await send(account, to, { method, headers, body }, signal);
    const { url, status, bytes } = reply;
    const schemes = reply.headers.get("www-authenticate") ?? "Basic";
    if (status === 401) throw fault(/\bbasic\b/i.test(schemes) ? "login" : "notBasic");
    return { url, status, resources: status < 300 ? await inThread("readMultistatus", bytes, signal) : null };
  };
}

function refusal({ status }: Answer): Error {
  if (status === 403) return fault("forbidden");
  return fault(status === 429 || (status >= 500 && status !== 501) ? "status" : "notCalDav", { status });
}

function resourcesIn(answer: Answer): Resource[] {
  if (!answer.resources) throw refusal(answer);
  return answer.resources;
}

function calendarsIn(answer: Answer): DavCalendar[] {
  return resourcesIn(answer)
    .filter(({ isCalendar, takesEvents }) => isCalendar && takesEvents)
    .map(({ href, name }) => ({ url: new URL(href, answer.url), name }));
}

async function homesOf(ask: Ask, { url, resources }: Answer): Promise<URL[]> {
  const principal = resources?.[0]?.principal;
  if (!principal) return [url];
  const answer = await ask("PROPFIND", new URL(principal, url), 0, propfind("c:calendar-home-set"));
  return resourcesIn(answer).flatMap(({ homes }) => homes.map((home) => new URL(home, answer.url)));
}

/** The calendar at an address, or else all that the account has on that server. */
export async function findCalendars(ask: Ask, given: URL): Promise<DavCalendar[]> {
  const look = (url: URL): Promise<Answer> => ask("PROPFIND", url, 0, propfind(...ABOUT, "d:current-user-principal"));
  let answer = await look(given);
  // A mistyped calendar's address must not open all the others, so a path that is missing or forbidden ends it.
  const isWrongPath = given.pathname !== "/" && [403, 404].includes(answer.status);
  if (!answer.resources?.[0]?.principal && !answer.resources?.[0]?.isCalendar && !isWrongPath) {
    const known = await look(new URL("/.well-known/caldav", given));
    if (known.resources) answer = known;
  }
  const found: DavCalendar[] = [];
  if (resourcesIn(answer)[0]?.isCalendar) found.push(...calendarsIn(answer));
  else {
    for (const home of await homesOf(ask, answer)) {
      found.push(...calendarsIn(await ask("PROPFIND", home, 1, propfind(...ABOUT))));
    }
  }
  if (found.length === 0) throw fault("noCalendars");
  if (found.length > MAX_CALENDARS) throw fault("tooManyCalendars", { limit: MAX_CALENDARS });
  return found;
}

/**
 * The objects that may have an event in the window. Series come whole, since few servers expand them rightly. Null if
 * they are forbidden, as when a colleague shares only their free times.
 */
export async function fetchObjects(ask: Ask, { url }: DavCalendar, { from, to }: Window): Promise<string[] | null> {
  const utc = (instant: number): string => new Date(instant).toISOString().replace(/[-:]|\.\d+/g, "");
  const range = `<c:time-range start="${utc(from - MARGIN)}" end="${utc(to + MARGIN)}"/>`;
  const filter = `<c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">${range}</c:comp-filter></c:comp-filter>`;
  const report = (root: string, content: string): Promise<Answer> => ask("REPORT", url, 1, xml(root, DATA + content));

  const answer = await report("c:calendar-query", `<c:filter>${filter}</c:filter>`);
  if (answer.status === 403) return null;
  const listed = resourcesIn(answer);
  // iCloud lists the calendar itself too.
  const isObject = ({ href }: Resource): boolean => !href.endsWith("/") && `${href}/` !== url.pathname;
  const objects = listed.filter(({ data }) => data);
  // Feishu only names the objects, and gives them to nothing but a multiget.
  const named = listed.filter((resource) => !resource.data && isObject(resource));
  for (let first = 0; first < named.length; first += OBJECTS_AT_ONCE) {
    const hrefs = named.slice(first, first + OBJECTS_AT_ONCE).map(({ href }) => href);
    const escaped = hrefs.map((href) => `<d:href>${href.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</d:href>`);
    objects.push(...resourcesIn(await report("c:calendar-multiget", escaped.join(""))).filter(({ data }) => data));
  }
  if (named.length > 0 && objects.length === 0) throw fault("withheld");
  return objects.map(({ data }) => data);
}
