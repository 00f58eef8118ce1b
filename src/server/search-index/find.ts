// Every query here is small, whatever the size of the data, so that a fire never waits long behind one.

import { Prisma, type TextKind } from "@/generated/prisma/client";
import { db } from "../database/client";
import { wordsCompared } from "../database/search";
import { type KeyQuery, labels, SPANS, toKeyQuery } from "./keys";
import { type Reader, readerLabels } from "./sources";

const MAX_CANDIDATES = SPANS[0];
const FIRST_STRETCH = 4 * SPANS[0];
const MAX_STRETCH = 4 * SPANS[2];
const MAX_CHECKED = 100;
const MAX_EXCLUDED = 32;

export type Pass = {
  kind: TextKind;
  /** Only names that are as long as the search. */
  isExact?: boolean;
  /** Those of these rows that match and that the reader may see. It alone decides, since the index only narrows. */
  check(ids: string[]): Promise<{ id: string; targetId?: string }[]>;
};

type Candidate = { id: string; targetId?: string };

/** The ids of up to `limit` different targets: each pass's in turn, newest first. */
export async function findIds(reader: Reader, search: string, passes: Pass[], limit: number): Promise<string[]> {
  const words = wordsCompared(search);
  const readers = await readerLabels(reader);
  const found = new Set<string>();
  /** Found already, and met again: the index can step over the rest of a long conversation. */
  const repeated = new Set<string>();
  const progress: Partial<Record<TextKind, Progress>> = {};

  for (const { kind, isExact, check } of passes) {
    progress[kind] ??= await progressOf(kind);
    const query = (): KeyQuery => ({
      words,
      oneOfEach: isExact ? [readers, [labels.length(search)]] : [readers],
      without: [...repeated].slice(-MAX_EXCLUDED).map(labels.target),
    });
    // Most candidates match, so few are checked at first.
    let count = Math.min(MAX_CHECKED, 2 * limit);
    for await (let candidates of candidatesOf(kind, progress[kind], query)) {
      for (;;) {
        for (const { targetId } of candidates) if (targetId && found.has(targetId)) repeated.add(targetId);
        candidates = candidates.filter(({ id, targetId }) => !found.has(targetId ?? id));
        if (candidates.length === 0) break;
        const ids = candidates.splice(0, count).map(({ id }) => id);
        const matches = new Map((await check(ids)).map(({ id, targetId }) => [id, targetId ?? id]));
        for (const target of ids.flatMap((id) => matches.get(id) ?? [])) found.add(target);
        if (found.size >= limit) return [...found].slice(0, limit);
        count = Math.min(MAX_CHECKED, 2 * count);
      }
    }
  }
  return [...found];
}

/** Selects every id that may have the words, in no order, for a kind that the whole workspace reads. */
export function candidatesSql({ workspaceId }: Reader, kind: TextKind, search: string): Prisma.Sql {
  const keys = { words: wordsCompared(search), oneOfEach: [[labels.workspace(workspaceId)]], without: [] };
  return Prisma.sql`
    SELECT source_id FROM search_entries WHERE keys @@ ${toKeyQuery(kind, keys)}::tsquery
    UNION ALL SELECT unnest(ids) FROM search_queue WHERE kind = ${kind}::text_kind`;
}

/** How far a kind has been indexed, and whether more is queued. */
type Progress = { end: number; isBehind: boolean };

async function progressOf(kind: TextKind): Promise<Progress> {
  const [progress] = await db().$queryRaw<[Progress]>`
    SELECT (SELECT coalesce(max(position) + 1, 0) FROM search_entries WHERE kind = ${kind}::text_kind) AS "end",
           (SELECT min(id) FROM search_queue WHERE kind = ${kind}::text_kind) IS NOT NULL AS "isBehind"`;
  return progress;
}

/** The queue comes first, so that a row that leaves it meanwhile is met in the index. */
async function* candidatesOf(kind: TextKind, known: Progress, query: () => KeyQuery): AsyncGenerator<Candidate[]> {
  if (known.isBehind) yield* queued(kind);
  yield* indexed(kind, known.isBehind ? (await progressOf(kind)).end : known.end, query);
}

async function* queued(kind: TextKind): AsyncGenerator<Candidate[]> {
  const take = 20;
  for (let before: bigint | undefined; ; ) {
    const rows = await db().searchQueue.findMany({
      where: { kind, id: { lt: before } },
      orderBy: { id: "desc" },
      take,
    });
    yield rows.flatMap(({ ids }) => ids.toReversed().map((id) => ({ id })));
    if (rows.length < take) return;
    before = rows.at(-1)?.id;
  }
}

/** Goes back in stretches that grow while they hold little, so a common word reads only the newest. */
async function* indexed(kind: TextKind, size: number, query: () => KeyQuery): AsyncGenerator<Candidate[]> {
  let end = size;
  let stretch = FIRST_STRETCH;
  while (end > 0) {
    const width = SPANS.findLast((span) => span <= stretch) ?? SPANS[0];
    const count = Math.floor(stretch / width);
    const start = Math.max(0, Math.ceil(end / width) - count) * width;
    const spans = Array.from({ length: Math.ceil((end - start) / width) }, (_, n) =>
      labels.span(width, start + n * width),
    );
    const keys = query();
    const asked = toKeyQuery(kind, { ...keys, oneOfEach: [...keys.oneOfEach, spans] });
    // Materialized, so that the limit doesn't tempt the planner to scan the table.
    const rows = await db().$queryRaw<(Candidate & { position: number })[]>`
      WITH hits AS MATERIALIZED (SELECT source_id, target_id, position FROM search_entries WHERE keys @@ ${asked}::tsquery)
      SELECT source_id AS id, target_id AS "targetId", position FROM hits WHERE position < ${end} LIMIT ${MAX_CANDIDATES + 1}`;
    if (rows.length > MAX_CANDIDATES) {
      stretch = Math.max(SPANS[0], stretch / 8);
      continue;
    }
    yield rows.sort((a, b) => b.position - a.position);
    end = start;
    stretch = Math.min(MAX_STRETCH, stretch * Math.max(1, Math.min(64, MAX_CANDIDATES / 2 / (rows.length || 1))));
  }
}
