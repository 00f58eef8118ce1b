import { gunzipSync, gzipSync } from "node:zlib";
import type { Changes, Excerpt, FeedEntry } from "@/lib/changes";
import { diffJson } from "./diff-json";
import { diffLines } from "./diff-lines";
import { describeEntries, describeHunks, describePaths, describeText, excerptOf } from "./excerpt";
import { withoutIgnored } from "./ignore";
import { comparedText } from "./snapshot";
import type { Entry, Line, Snapshot } from "./types";

/** How many entries that have left a feed are remembered, and how much of their text. */
const MAX_PAST_ENTRIES = 500;
const MAX_PAST_CHARS = 1_000_000;

type Comparing = {
  json: string;
  /** What the last successful run saw. */
  baseline?: Uint8Array;
  /** What a later run saw, which has not succeeded. */
  pending?: Uint8Array;
  ignore?: string;
};

export type Comparison = {
  isFirst: boolean;
  /** The JSON of the `Changes`, if there are any. */
  changes?: string;
  diff?: Excerpt;
  content: Excerpt;
  /** The snapshot to keep. */
  packed: Uint8Array;
};

type Difference = { changes: Changes; lines?: string[] };

const unpack = (packed?: Uint8Array): Snapshot | undefined => packed && JSON.parse(gunzipSync(packed).toString());

function textLines(snapshot: Snapshot): string[] {
  switch (snapshot.kind) {
    case "lines":
      return snapshot.lines.map(({ text }) => text);
    case "feed":
      return snapshot.entries.flatMap(({ title, link, date, text }) =>
        [`## ${title}`, link, date, ...text.split("\n")].flatMap((line) => line || []),
      );
    case "json":
      return JSON.stringify(snapshot.value, null, 2).split("\n");
    case "file":
      return [`[${snapshot.bytes} bytes]`];
  }
}

const linesOf = (snapshot: Snapshot): Line[] =>
  snapshot.kind === "lines" ? snapshot.lines : textLines(snapshot).map((text) => ({ text }));

/** So an entry that only a failed run saw is still new after it has left the feed, and an old one that returns is not. */
function withPastEntries(entries: Entry[], earlier: Snapshot | undefined): Entry[] {
  const ids = new Set(entries.map(({ id }) => id));
  let chars = 0;
  const past = (earlier?.kind === "feed" ? earlier.entries : []).filter(({ id, key, text }) => {
    if (!ids.has(id)) chars += key.length + text.length;
    return !ids.has(id) && chars <= MAX_PAST_CHARS;
  });
  return [...entries, ...past.slice(0, MAX_PAST_ENTRIES)];
}

function diffEntries(before: Entry[], after: Entry[]): Difference | null {
  const [ids, keys] = [new Set(before.map(({ id }) => id)), new Set(before.map(({ key }) => key))];
  const news = after.filter(({ key }) => !keys.has(key)).map(({ key: _, ...entry }): FeedEntry => entry);
  const [added, changed] = [news.filter(({ id }) => !ids.has(id)), news.filter(({ id }) => ids.has(id))];
  return news.length > 0 ? { changes: { kind: "feed", added, changed }, lines: describeEntries(added, changed) } : null;
}

function differenceOf(before: Snapshot, after: Snapshot, ignore?: string): Difference | null {
  const [old, now] = [withoutIgnored(before, ignore), withoutIgnored(after, ignore)];
  if (comparedText(old) === comparedText(now)) return null;
  if (now.kind === "file") return { changes: { kind: "file", bytes: now.bytes } };
  if (old.kind === "feed" && now.kind === "feed") return diffEntries(old.entries, now.entries);
  if (before.kind === "json" && after.kind === "json" && old.kind === "json" && now.kind === "json") {
    const sides = [
      { value: before.value, compared: old.value },
      { value: after.value, compared: now.value },
    ] as const;
    const labelled = [...diffJson(now.root, ...sides)];
    const paths = labelled.map(({ label: _, ...change }) => change);
    return { changes: { kind: "json", paths }, lines: describePaths(labelled) };
  }
  const changes = diffLines(linesOf(old), linesOf(now));
  return changes && { changes, lines: describeHunks(changes.hunks, changes.added.length + changes.removed.length) };
}

export function compare({ json, ignore, ...stored }: Comparing): Comparison {
  const seen: Snapshot = JSON.parse(json);
  const baseline = unpack(stored.baseline);
  const snapshot =
    seen.kind === "feed"
      ? { ...seen, entries: withPastEntries(seen.entries, unpack(stored.pending) ?? baseline) }
      : seen;
  const lines = textLines(snapshot);
  const difference: Difference | null = baseline
    ? differenceOf(baseline, snapshot, ignore)
    : { changes: { kind: "first", text: lines.join("\n") } };
  return {
    isFirst: !baseline,
    changes: difference ? JSON.stringify(difference.changes) : undefined,
    diff: difference?.lines && excerptOf(difference.lines),
    content: excerptOf(describeText(lines)),
    packed: gzipSync(JSON.stringify(snapshot)),
  };
}
