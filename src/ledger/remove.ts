// A plain DELETE takes everything that cascades from a row in one statement, however much that is. This follows the
// same foreign keys from the far end, in slices. It is in the ledger because it reaches runs.
import { Prisma } from "@/generated/prisma/client";
import { byIndex, SliceSizer, updateInSlices } from "@/server/database/bulk";
import { db } from "@/server/database/client";
import { ordinarily } from "@/server/database/pool";
import { log } from "@/server/log";
import { processWide } from "@/server/process-wide";

const { raw, sql, join } = Prisma;

const PAGE = 1000;
const SLICE_BYTES = 2_000_000;

type Column = { name: string; parentName: string; type: string };
type Reference = { table: string; parent: string; cascades: boolean; columns: Column[] };
type Picked = { place: string; bytes: number; keys: Record<string, string> };
type Removal = {
  references: Reference[];
  weights: Map<string, string>;
  sizers: Map<string, SliceSizer>;
  along: string[];
};

/**
 * Deletes the rows of `table` that `where` finds by an index. It is not atomic, so hide them first: if it is cut short,
 * calling it again finishes. Rows of the tables in `along` go too, where they would only have lost their reference.
 */
export async function removeInSlices(table: string, where: Prisma.Sql, along: string[] = []): Promise<void> {
  await remove({ ...(await readSchema()), sizers: new Map(), along }, table, where);
}

const underWay = processWide("removalsUnderWay", () => new Map<string, Promise<void>>());

/** One at a time for each key, in this process. The work must be on record, so that upkeep starts it again if it fails. */
export function removeInBackground(key: string, work: () => Promise<void>): Promise<void> {
  const working =
    underWay.get(key) ??
    ordinarily(work)
      .catch((err) => log.error({ err, key }, "A removal broke off. It will be taken up again"))
      .finally(() => underWay.delete(key));
  underWay.set(key, working);
  return working;
}

async function remove(removal: Removal, table: string, where: Prisma.Sql): Promise<void> {
  const references = removal.references.filter(({ parent }) => parent === table);
  const keys = [...new Set(references.flatMap(({ columns }) => columns.map(({ parentName }) => parentName)))];
  for (;;) {
    const picked = await byIndex(
      (tx) => tx.$queryRaw<Picked[]>`
        SELECT ctid::text AS place, ${raw(removal.weights.get(table) ?? "0")} AS bytes,
               json_build_object(${raw(keys.map((key) => `'${key}', ${key}::text`).join())}) AS keys
        FROM ${raw(table)} WHERE ${where} LIMIT ${PAGE}`,
    );
    if (picked.length === 0) return;
    for (const { table: child, cascades, columns } of references) {
      const referring = referringTo(picked, columns);
      if (cascades || removal.along.includes(child)) await remove(removal, child, referring);
      else for (const { name } of columns) await updateInSlices(child, raw(`${name} = NULL`), referring);
    }
    const deleted = await deletePicked(removal, table, where, picked);
    if (picked.length < PAGE && deleted === picked.length) return;
  }
}

function referringTo(picked: Picked[], columns: Column[]): Prisma.Sql {
  const lists = columns.map(
    ({ parentName, type }) => sql`${picked.map(({ keys }) => keys[parentName])}::${raw(type)}[]`,
  );
  const each = columns.map(({ name }, place) => sql`${raw(name)} = ANY(${lists[place]})`);
  if (columns.length === 1) return join(each);
  const names = raw(columns.map(({ name }) => name).join());
  return sql`${join(each, " AND ")} AND (${names}) IN (SELECT * FROM unnest(${join(lists)}))`;
}

async function deletePicked({ sizers }: Removal, table: string, where: Prisma.Sql, picked: Picked[]): Promise<number> {
  const sizer = sizers.get(table) ?? new SliceSizer();
  sizers.set(table, sizer);
  let deleted = 0;
  for (const left = [...picked]; left.length > 0; ) {
    let bytes = 0;
    const tooHeavy = left.findIndex((row, place) => {
      bytes += row.bytes;
      return place > 0 && bytes > SLICE_BYTES;
    });
    const places = left.splice(0, Math.min(sizer.rows, tooHeavy < 0 ? PAGE : tooHeavy)).map(({ place }) => place);
    // Another row may have come to lie in a picked one's place. `IS TRUE` keeps the planner from starting at `where`.
    const slice = (): Promise<number> =>
      db().$executeRaw`DELETE FROM ${raw(table)} WHERE ctid = ANY(${places}::text[]::tid[]) AND (${where}) IS TRUE`;
    deleted += await sizer.time(slice, Number);
  }
  return deleted;
}

/** The foreign keys that a deletion acts on, and for each table an expression for the size of a row. */
async function readSchema(): Promise<Pick<Removal, "references" | "weights">> {
  const references = await db().$queryRaw<Reference[]>`
    SELECT conrelid::regclass::text AS table, confrelid::regclass::text AS parent, confdeltype = 'c' AS cascades, (
      SELECT json_agg(json_build_object(
        'name', quote_ident(own.attname), 'parentName', quote_ident(other.attname), 'type', format_type(own.atttypid, NULL)))
      FROM unnest(conkey, confkey) pair(own_place, other_place)
      JOIN pg_attribute own ON own.attrelid = conrelid AND own.attnum = own_place
      JOIN pg_attribute other ON other.attrelid = confrelid AND other.attnum = other_place
    ) AS columns
    FROM pg_constraint WHERE contype = 'f' AND confdeltype IN ('c', 'n') ORDER BY conname`;
  const weights = await db().$queryRaw<{ table: string; weight: string }[]>`
    SELECT attrelid::regclass::text AS table, string_agg(format('coalesce(pg_column_size(%I), 0)', attname), '+') AS weight
    FROM pg_attribute WHERE attlen = -1 AND NOT attisdropped
      AND attrelid IN (SELECT oid FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace)
    GROUP BY 1`;
  return { references, weights: new Map(weights.map(({ table, weight }) => [table, weight])) };
}
