import { DateTime } from "luxon";
import { type Component, type Property, propertiesOf, textOf } from "./components";
import type { Occurrence } from "./series";

/** An event as a script gets it. Times have the owner's offset. A whole day has dates, and ends on its last day. */
export type CalendarEvent = {
  uid: string;
  title: string;
  start: string;
  end: string;
  allDay: boolean;
  location: string;
  status: "confirmed" | "tentative" | "declined";
  /** Whether it takes up its time. */
  busy: boolean;
  organizer: string;
  attendees: string[];
  description: string;
};

export type Details = Omit<CalendarEvent, "start" | "end" | "allDay">;

const MAX_LINE_CHARS = 300;
const MAX_DESCRIPTION_CHARS = 4000;
const MAX_ATTENDEES = 100;

/** On one line, so that a title can't pass for another event. */
export function oneLine(text: string, limit = MAX_LINE_CHARS): string {
  return cut(text.replace(/[\s\p{Cc}]+/gu, " ").trim(), limit);
}

function cut(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit).toWellFormed()}…` : text;
}

/** iCloud has a path as the value, and the address beside it. */
function addressOf({ value, parameters }: Property): string {
  return (parameters.email ?? /^mailto:(.*)/i.exec(value)?.[1] ?? "").toLowerCase();
}

function personOf(person: Property): string {
  const [name = "", address] = [person.parameters.cn, addressOf(person)];
  return oneLine(name && address && name.toLowerCase() !== address ? `${name} <${address}>` : name || address);
}

export function titleOf(component: Component): string {
  return oneLine(textOf(component, "SUMMARY"));
}

/** `addresses` are those by which the calendar's owner may be invited. */
export function detailsOf(component: Component, series: Component | undefined, addresses: string[]): Details {
  const attendees = propertiesOf(component, "ATTENDEE");
  const answer = attendees.find((attendee) => addresses.includes(addressOf(attendee)))?.parameters.partstat;
  const marks = [answer, ...["STATUS", "TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS"].map((name) => textOf(component, name))];
  const is = (mark: string): boolean => marks.some((given) => given?.toUpperCase() === mark);
  return {
    uid: oneLine(textOf(component, "UID")),
    title: titleOf(component) || (series ? titleOf(series) : ""),
    location: oneLine(textOf(component, "LOCATION")),
    status: is("DECLINED") ? "declined" : is("TENTATIVE") ? "tentative" : "confirmed",
    busy: !is("DECLINED") && !is("TRANSPARENT") && !is("FREE"),
    organizer: propertiesOf(component, "ORGANIZER").map(personOf)[0] ?? "",
    attendees: attendees.slice(0, MAX_ATTENDEES).map(personOf).filter(Boolean),
    description: cut(textOf(component, "DESCRIPTION"), MAX_DESCRIPTION_CHARS),
  };
}

function isoIn(zone: string, instant: number): string {
  return DateTime.fromMillis(instant, { zone }).toFormat("yyyy-MM-dd'T'HH:mm:ssZZ", { locale: "en" });
}

export function eventOf({ entry, start, end }: Occurrence, details: Details, zone: string): CalendarEvent {
  const { uid, title, ...rest } = details;
  const times = entry.isAllDay
    ? { start: isoIn(zone, start).slice(0, 10), end: isoIn(zone, end - 1).slice(0, 10) }
    : { start: isoIn(zone, start), end: isoIn(zone, end) };
  return { uid, title, ...times, allDay: entry.isAllDay, ...rest };
}
