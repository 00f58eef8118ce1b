import { parseFeed } from "feedsmith";
import { type Style, toMarkdown } from "@/server/html/markdown";
import { oneLine, parseHtml } from "@/server/html/tree";
import type { Reading, Source } from "./page";
import { forComparing, forReading } from "./styles";

const MAX_ENTRY_CHARS = 1000;

/** Atom wraps its texts in objects, and RSS does not. */
type Text = string | { value?: string; encoded?: string } | undefined;
type Entry = {
  title?: Text;
  link?: string;
  links?: { rel?: string; href?: string }[];
  enclosures?: { url?: string }[];
  description?: Text;
  summary?: Text;
  content?: Text;
  pubDate?: string;
  published?: string;
  updated?: string;
  dc?: { dates?: string[] };
};
type Feed = { title?: Text; items?: Entry[]; entries?: Entry[] };

const plain = (text: Text): string => (typeof text === "string" ? text : (text?.value ?? text?.encoded)) ?? "";

function bodyOf({ description, summary, content }: Entry, style: Style): string {
  const [short = "", full = ""] = [description ?? summary, content].map((text) =>
    toMarkdown(parseHtml(plain(text)), style),
  );
  return full.includes(short) ? full : `${short}\n${full}`.trim();
}

function entryText(entry: Entry, style: Style, limit: number): string {
  const link = entry.link ?? entry.links?.find(({ rel = "alternate" }) => rel === "alternate")?.href;
  const addresses = [link, ...(entry.enclosures ?? []).map(({ url }) => url)];
  const body = bodyOf(entry, style);
  return [
    `## ${plain(entry.title) || "Untitled"}`,
    ...addresses.map((address) => address && style.address(address, "link")),
    entry.pubDate ?? entry.published ?? entry.updated ?? entry.dc?.dates?.[0],
    body.length > limit ? `${body.slice(0, limit).toWellFormed()}… [Cut. "whole": true gives all of it.]` : body,
  ]
    .filter(Boolean)
    .join("\n");
}

function feedText(source: string, style: Style, limit = Number.POSITIVE_INFINITY): string {
  const { title, items, entries } = parseFeed(source).feed as Feed;
  const texts = (items ?? entries ?? []).map((entry) => entryText(entry, style, limit));
  return [`# ${plain(title) || "Feed"}`, ...texts].join("\n\n");
}

export function readFeed({ source, url, whole }: Source): Reading {
  return { text: feedText(source, forReading(url), whole ? undefined : MAX_ENTRY_CHARS), lack: null };
}

export function comparableFeed({ source, url }: Source): Reading {
  return { text: oneLine(feedText(source, forComparing(url))), lack: null };
}
