import type { ImapFlow, SearchObject } from "imapflow";
import { omitUndefined } from "@/lib/objects";
import { fetchEach } from "./fetch-each";
import type { Folder, Session } from "./imap";
import { contains, fieldsOf, type Words } from "./matching";
import { fetchStarts, type Message } from "./messages";

type Query = Words & { text?: string; since?: Date; before?: Date; unread?: boolean; limit: number };
/** `scanned` is set if only that many of the newest messages were looked through. */
export type Found = { messages: Message[]; hasMore: boolean; scanned?: number };

const DAY_MS = 86_400_000;
const PAGE = 100;
const MAX_SCANNED = 500;
const PREVIEW_BYTES = 8 * 1024;
const SCANNED_BYTES = 16 * 1024;
/** Their SEARCH refuses words, ignores them or finds nothing. */
const POOR_AT_SEARCH = /qqmail|tencent|netease|coremail/i;

const wordsOf = ({ text = "" }: Query): string[] => text.split(/\s+/).filter(Boolean);

/** IMAP compares whole days in the server's zone, so the range is widened here and narrowed again by `inRange`. */
function rangeOf({ since, before, unread }: Query): SearchObject {
  return omitUndefined({
    deleted: false,
    seen: unread === undefined ? undefined : !unread,
    since: since && new Date(+since - DAY_MS),
    before: before && new Date(+before + DAY_MS),
  });
}

/** A query can name each key once, so further words go in through a double negative. */
function allOf([text, ...others]: string[]): SearchObject {
  return others.length > 0 ? { text, not: { or: others.map((word) => ({ not: { text: word } })) } } : { text };
}

function withWords(query: Query): SearchObject {
  const { from, to, subject } = query;
  const recipients = to ? [{ to }, { cc: to }] : undefined;
  return omitUndefined({ ...rangeOf(query), from, subject, or: recipients, ...allOf(wordsOf(query)) });
}

function hasWords(message: Message, query: Query): boolean {
  const fields = fieldsOf(message);
  const everything = [...Object.values(fields), ...message.attachments, message.text].join("\n");
  return (
    (["from", "to", "subject"] as const).every((name) => contains(fields[name], query[name] ?? "")) &&
    wordsOf(query).every((word) => contains(everything, word))
  );
}

/** Those that fit the times and flags exactly, newest first. A UID alone tells when a message was filed, not sent. */
async function* inRange(client: ImapFlow, uids: number[], { since, before, unread }: Query): AsyncGenerator<number[]> {
  const descending = uids.toSorted((a, b) => b - a);
  for (let start = 0; start < descending.length; start += PAGE * 10) {
    const page = descending.slice(start, start + PAGE * 10);
    const facts = await fetchEach(client, page, { internalDate: true, flags: true }, { uid: true });
    const fitting = facts
      .map(({ uid, internalDate = 0, flags }) => ({ uid, at: new Date(internalDate), isRead: flags?.has("\\Seen") }))
      .filter(({ at, isRead }) => !(since && at < since) && !(before && at >= before) && unread !== isRead)
      .sort((a, b) => +b.at - +a.at || b.uid - a.uid);
    yield fitting.map(({ uid }) => uid);
  }
}

async function newest(client: ImapFlow, uids: number[], query: Query, count: number): Promise<number[]> {
  const found: number[] = [];
  for await (const page of inRange(client, uids, query)) if (found.push(...page) >= count) break;
  return found.slice(0, count);
}

async function fetchInOrder(session: Session, folder: Folder, uids: number[], bytes: number): Promise<Message[]> {
  const messages = await fetchStarts(session, folder, uids, { bytes, text: "plain" });
  return messages.sort((a, b) => uids.indexOf(a.uid) - uids.indexOf(b.uid));
}

/** Looks through the newest messages here, for a server that can't. */
async function scan(session: Session, folder: Folder, query: Query, most = MAX_SCANNED): Promise<Found> {
  const { client } = session;
  const uids =
    (await client.search(rangeOf(query), { uid: true })) || (await client.search({ all: true }, { uid: true }));
  if (!uids) throw new Error("The mail server refused the search.");
  const candidates = await newest(client, uids, query, most + 1);
  const found: Message[] = [];
  for (let start = 0; start < Math.min(candidates.length, most) && found.length <= query.limit; start += PAGE) {
    const page = await fetchInOrder(session, folder, candidates.slice(start, start + PAGE), SCANNED_BYTES);
    found.push(...page.filter((message) => hasWords(message, query)));
  }
  const hasMore = found.length > query.limit;
  const scanned = !hasMore && candidates.length > most ? most : undefined;
  return { messages: found.slice(0, query.limit), hasMore, scanned };
}

export async function searchFolder(session: Session, folder: Folder, query: Query): Promise<Found> {
  const { client } = session;
  if (folder.exists === 0) return { messages: [], hasMore: false };
  const words = [query.from, query.to, query.subject, query.text].join("");
  const isPoor = POOR_AT_SEARCH.test(`${client.greeting} ${client.serverInfo?.name} ${client.serverInfo?.vendor}`);
  const uids = words && isPoor ? false : await client.search(withWords(query), { uid: true });
  if (!uids) return scan(session, folder, query);
  // A server can't find Chinese in a message that doesn't name its encoding, and some find it in none.
  const mayMiss = /\P{ASCII}/u.test(words);
  const here = mayMiss ? await scan(session, folder, query, uids.length > 0 ? PAGE : MAX_SCANNED) : null;
  if (here && uids.length === 0) return { ...here, scanned: undefined };

  const all = new Set([...uids, ...(here?.messages ?? []).map(({ uid }) => uid)]);
  const wanted = await newest(client, [...all], query, query.limit + 1);
  const messages = await fetchInOrder(session, folder, wanted.slice(0, query.limit), PREVIEW_BYTES);
  return { messages, hasMore: wanted.length > query.limit || Boolean(here?.hasMore) };
}
