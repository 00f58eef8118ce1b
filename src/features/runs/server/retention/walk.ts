import { NIL } from "uuid";
import { Prisma } from "@/generated/prisma/client";
import type { LockedTx } from "@/ledger/lock";
import { byIndex, inSlices, SliceSizer } from "@/server/database/bulk";
import { db } from "@/server/database/client";
import type { Counted } from "../../retention-schema";

/** One workspace, and the moment before which its things are old. */
export type Age = { workspaceId: string; cutoff: Date };

/** A way through the old rows of one table, by an index on `within`, `date` and the id. Its SQL calls a row `old`. */
export type Walk = {
  table: string;
  date: string;
  within: Prisma.Sql;
  /** The date at which it ends, if not at the cutoff. */
  until?: Date;
  /** Whether there is something of the row to remove. */
  goes: Prisma.Sql;
  /** The preview's figure that it adds to, and by how much for each row if not by one. */
  counted?: Counted;
  weight?: Prisma.Sql;
  /** Removes what may be many megabytes, before the queue's lock is taken. */
  lighten?(ids: string[]): Promise<void>;
  /** Returns true if it has done only a part, and wants these rows again. */
  remove?(tx: LockedTx, ids: string[]): Promise<unknown>;
};

/** Small rows with no id, which simply go. */
export type Heap = { table: string; where: Prisma.Sql; counted?: Counted };

/** Unlike EXISTS, this is never planned as one pass over a whole table. */
export const some = (from: Prisma.Sql): Prisma.Sql => Prisma.sql`((SELECT true FROM ${from} LIMIT 1) IS NOT NULL)`;

type Place = { at: Date; id: string };
type Count = { total: number; isExact: boolean };
type Look = { seen: number; last: Place | null; ids: string[]; weight: number };

const START: Place = { at: new Date(0), id: NIL };
const COUNTED_EXACTLY = 20_000;
const SAMPLED_ONE_IN = 20;

function rowsAfter({ table, date, within, until }: Walk, { at, id }: Place, cutoff: Date): Prisma.Sql {
  const column = Prisma.raw(date);
  return Prisma.sql`
    FROM ${Prisma.raw(table)} old
    WHERE ${within} AND ${column} < ${until ?? cutoff} AND (${column}, id) > (${at}::timestamptz, ${id}::uuid) ORDER BY ${column}, id`;
}

async function look(walk: Walk, after: Place, cutoff: Date, rows: number, weight = Prisma.sql`1`): Promise<Look> {
  const [{ at, id, ...found }] = await byIndex(
    (tx) => tx.$queryRaw<[Omit<Look, "last"> & Place]>`
    WITH seen AS MATERIALIZED (
      SELECT id, ${Prisma.raw(walk.date)} AS at, CASE WHEN ${walk.goes} THEN ${weight} END AS weight
      FROM (SELECT * ${rowsAfter(walk, after, cutoff)} LIMIT ${rows}) old
    )
    SELECT count(*)::int AS seen, max(at) AS at, (array_agg(id ORDER BY at DESC, id DESC))[1] AS id,
           coalesce(array_agg(id::text) FILTER (WHERE weight IS NOT NULL), '{}') AS ids, coalesce(sum(weight), 0)::int AS weight
    FROM seen`,
  );
  return { ...found, last: found.seen > 0 ? { at, id } : null };
}

/** The rows that go, oldest first. It also yields when a slice has none, so that its reader can stop. */
export async function* follow(walk: Walk, cutoff: Date): AsyncGenerator<string[]> {
  const sizer = new SliceSizer();
  let after: Place = START;
  for (;;) {
    const { rows } = sizer;
    const found = await sizer.time<Look>(
      () => look(walk, after, cutoff, rows),
      ({ seen }) => seen,
    );
    yield found.ids;
    if (!found.last || found.seen < rows) return;
    after = found.last;
  }
}

/** Of rows that a look found, those that still go. */
export async function stillGoing(
  tx: LockedTx,
  { table, date, until, goes }: Walk,
  cutoff: Date,
  ids: string[],
): Promise<string[]> {
  const rows = await tx.$queryRaw<{ id: string }[]>`
    SELECT id FROM ${Prisma.raw(table)} old WHERE id = ANY(${ids}::uuid[]) AND ${Prisma.raw(date)} < ${until ?? cutoff} AND ${goes}`;
  return rows.map(({ id }) => id);
}

export function shrink({ table, where }: Heap, rows: number): Promise<number> {
  const old = Prisma.sql`${Prisma.raw(table)} old`;
  return db()
    .$executeRaw`DELETE FROM ${old} WHERE ctid = ANY(ARRAY(SELECT ctid FROM ${old} WHERE ${where} LIMIT ${rows}))`;
}

/** Past the first rows it judges only a sample, unless `isWhole`, since someone is waiting. */
export async function count(walk: Walk | Heap, cutoff: Date, isWhole: boolean): Promise<Count> {
  if ("where" in walk) {
    const [{ total }] = await db().$queryRaw<[{ total: number }]>`
      SELECT count(*)::int AS total FROM ${Prisma.raw(walk.table)} old WHERE ${walk.where}`;
    return { total, isExact: true };
  }
  let [after, passed, total, isExact] = [START, 0, 0, true];
  await inSlices(async (rows) => {
    const { seen, last, weight } = await look(walk, after, cutoff, rows, walk.weight);
    after = last ?? after;
    passed += seen;
    total += weight;
    if (isWhole || passed < COUNTED_EXACTLY || seen < rows) return seen;
    const [next] = await db().$queryRaw<Place[]>`
      SELECT ${Prisma.raw(walk.date)} AS at, id ${rowsAfter(walk, after, cutoff)} OFFSET ${rows * (SAMPLED_ONE_IN - 1) - 1} LIMIT 1`;
    if (next) [after, total, isExact] = [next, total + weight * (SAMPLED_ONE_IN - 1), false];
    return seen;
  });
  return { total, isExact };
}
