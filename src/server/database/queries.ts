import { NIL, validate } from "uuid";
import { Prisma } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import type { Page, PageRequest } from "@/lib/schemas";
import { db } from "./client";

/** PostgreSQL would fail on an id that is no UUID. This one finds nothing instead. */
export function asUuid(id: string): string {
  return validate(id) ? id : NIL;
}

/** Those of these conditions that are given, together. */
export function allOf(...conditions: (Prisma.Sql | false | "" | null | undefined)[]): Prisma.Sql {
  return Prisma.join(conditions.filter(Boolean), " AND ");
}

/** An enum's value as a constant. Given as a parameter, as Prisma gives it, it is never matched with a partial index. */
export function literal(value: string): Prisma.Sql {
  if (!/^\w+$/.test(value)) throw new Error(`${value} is not the value of an enum.`);
  return Prisma.raw(`'${value}'`);
}

export function badCursor(): AppError {
  return new AppError("invalid", "errors.input.cursor", { field: "cursor" });
}

/** For a list that pages by an offset or a serial number. */
export function numericCursor(cursor: string | null | undefined): number | undefined {
  if (cursor && !/^\d{1,9}$/.test(cursor)) throw badCursor();
  return cursor ? Number(cursor) : undefined;
}

/** Cuts rows that were read one past the limit into a page. */
export function toPage<Row>(rows: Row[], limit: number, cursorOf: (row: Row) => string): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit), nextCursor: last ? cursorOf(last) : null };
}

type NewestFirst<Field extends string> = {
  where: { AND?: Partial<Record<Field, { lte: Date }>>[] };
  orderBy: (Partial<Record<Field, "desc">> | { id: "desc" })[];
  take: number;
};

/** Pages by a time and then the id. The cursor holds both, so it stays good when rows are added or removed. */
export async function newestFirst<Field extends string, Row extends Record<Field, Date> & { id: string }>(
  field: Field,
  { limit, cursor }: PageRequest,
  find: (query: NewestFirst<Field>) => Promise<Row[]>,
): Promise<Page<Row>> {
  const query = {
    where: cursor ? before(field, cursor) : {},
    orderBy: [{ [field]: "desc" }, { id: "desc" }],
    take: limit + 1,
  };
  return toPage(await find(query as NewestFirst<Field>), limit, (row) => timeCursor(row[field], row.id));
}

export const timeCursor = (at: Date, id: string): string => `${at.getTime()}_${id}`;

export function readTimeCursor(cursor: string): { at: Date; id: string } {
  const [, time, id] = /^(\d{1,14})_(.+)$/.exec(cursor) ?? [];
  if (!id || !validate(id)) throw badCursor();
  return { at: new Date(Number(time)), id };
}

function before(field: string, cursor: string): object {
  const { at, id } = readTimeCursor(cursor);
  return { AND: [{ [field]: { lte: at } }, { OR: [{ [field]: { lt: at } }, { id: { lt: id } }] }] };
}

/**
 * `newestFirst` for a list that needs SQL to find its ids. `sources` are merged, and each gets its rows from `head`,
 * which takes a table with its WHERE clause.
 */
export async function newestBySql<Row extends { id: string }>(
  column: Prisma.Sql,
  { limit, cursor }: PageRequest,
  sources: (head: (rows: Prisma.Sql) => Prisma.Sql) => Prisma.Sql[],
  read: (where: { id: { in: string[] } }) => Promise<Row[]>,
): Promise<Page<Row>> {
  const last = cursor ? readTimeCursor(cursor) : undefined;
  const older = last && Prisma.sql`(${column}, id) < (${last.at}::timestamptz, ${last.id}::uuid)`;
  const newest = Prisma.sql`ORDER BY at DESC, id DESC LIMIT ${limit + 1}`;
  const heads = sources((rows) => Prisma.sql`SELECT id, ${column} AS at FROM ${allOf(rows, older)} ${newest}`);
  const found = await db().$queryRaw<{ id: string; at: Date }[]>`
    SELECT * FROM ((${Prisma.join(heads, ") UNION (")})) heads ${newest}`;
  const { items, nextCursor } = toPage(found, limit, ({ at, id }) => timeCursor(at, id));
  const ids = items.map(({ id }) => id);
  return { items: await inOrderOf(ids, read), nextCursor };
}

/** Reads the rows with these ids, and puts them in the same order. */
export async function inOrderOf<Row extends { id: string }>(
  ids: string[],
  read: (where: { id: { in: string[] } }) => Promise<Row[]>,
): Promise<Row[]> {
  if (ids.length === 0) return [];
  const rows = new Map((await read({ id: { in: ids } })).map((row) => [row.id, row]));
  return ids.flatMap((id) => rows.get(id) ?? []);
}
