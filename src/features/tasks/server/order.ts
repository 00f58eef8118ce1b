import { z } from "zod";
import type { Actor } from "@/access/actor";
import { tasksOf } from "@/access/tasks";
import { Prisma, type Task } from "@/generated/prisma/client";
import { type Page, textSchema } from "@/lib/schemas";
import { LAST_INSTANT } from "@/lib/time/wall-time";
import { db } from "@/server/database/client";
import {
  allOf,
  asUuid,
  badCursor,
  inOrderOf,
  literal,
  readTimeCursor,
  timeCursor,
  toPage,
} from "@/server/database/queries";
import { hasWords, wordsCompared } from "@/server/database/search";
import { candidatesSql } from "@/server/search-index/find";
import { OWN_TASKS } from "../options";
import type { ListTasks, TaskSort } from "../schema";

const { raw, sql } = Prisma;

/** How many tasks are tried for a search's words before the index is asked. */
export const TRIED_FIRST = 1000;

const COLUMNS = { createdAt: raw("created_at"), sortName: raw("sort_name"), nextRunAt: raw("next_run_at") };

/** A stretch of a list, in the order of one indexed field and then the id. */
type Leg = { field: keyof typeof COLUMNS; where?: Prisma.Sql };
type Row = { id: string; key: Date | string };
type Position = { leg: number; after?: Row };

// A paused task keeps its `nextRunAt`, but has no next run to be sorted by.
const LEGS: Record<TaskSort, Leg[]> = {
  newest: [{ field: "createdAt" }],
  oldest: [{ field: "createdAt" }],
  name: [{ field: "sortName" }],
  nextRun: [
    { field: "nextRunAt", where: sql`status = 'active' AND next_run_at IS NOT NULL` },
    { field: "sortName", where: sql`(status <> 'active' OR next_run_at IS NULL)` },
  ],
};

/** The embedded database compares bytes, which would put "backup" after "Weekly". */
export const sortNameOf = (name: string): string => name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const instantSchema = z.coerce.date().min(0).max(LAST_INSTANT);

function writeCursor(sort: TaskSort, field: Leg["field"], { id, key }: Row): string {
  if (sort === "newest") return timeCursor(key as Date, id);
  const text = [sort, field, id, key instanceof Date ? key.toISOString() : key].join(" ");
  return Buffer.from(text).toString("base64url");
}

function readCursor(sort: TaskSort, cursor: string): Position {
  if (sort === "newest") {
    const { at, id } = readTimeCursor(cursor);
    return { leg: 0, after: { id, key: at } };
  }
  const [cursorSort, field = "", id = "", ...words] = Buffer.from(cursor, "base64url").toString().split(" ");
  const leg = LEGS[sort].findIndex((candidate) => candidate.field === field);
  const key = (field === "sortName" ? textSchema : instantSchema).safeParse(words.join(" ")).data;
  if (cursorSort !== sort || leg < 0 || key === undefined || !z.uuid().safeParse(id).success) throw badCursor();
  return { leg, after: { id, key } };
}

/** `place` is what the order's own index can check. */
type Wanted = { place: Prisma.Sql; filters: Prisma.Sql; column: Prisma.Sql; order: Prisma.Sql; take: number };

/** Words that are common fill the page from the first few tasks. Any others are looked up in the search index. */
async function firstRows(actor: Actor, wanted: Wanted, search?: string): Promise<Row[]> {
  const { place, filters, column, order, take } = wanted;
  const rows = sql`tasks WHERE ${place} AND ${filters}`;
  const head = sql`ORDER BY ${order} LIMIT ${take}`;
  if (!search || wordsCompared(search).length === 0)
    return db().$queryRaw`SELECT id, ${column} AS key FROM ${rows} ${head}`;

  const matches = hasWords(sql`name || ' ' || prompt`, search);
  const early = await db().$queryRaw<Row[]>`
    SELECT id, key FROM (SELECT id, ${column} AS key, name, prompt FROM ${rows} ORDER BY ${order} LIMIT ${TRIED_FIRST}) task
    WHERE ${matches} ${head}`;
  if (early.length === take) return early;
  const rest = await db().$queryRaw<unknown[]>`SELECT id FROM ${rows} OFFSET ${TRIED_FIRST} LIMIT 1`;
  if (rest.length === 0) return early;
  // IS TRUE and OFFSET fix the plan: the order's index alone sorts the candidates, and only the first few are read.
  return db().$queryRaw`
    SELECT id, key FROM (
      SELECT id, ${column} AS key FROM tasks WHERE ${place} AND (id IN (${candidatesSql(actor, "task", search)})) IS TRUE
      ORDER BY ${order} OFFSET 0
    ) candidate
    WHERE EXISTS (SELECT FROM tasks WHERE id = candidate.id AND ${filters} AND ${matches} OFFSET 0) ${head}`;
}

/** One page of the workspace's tasks. A cursor holds the last row's key, so it outlives that row. */
export async function pageOfTasks(actor: Actor, input: ListTasks): Promise<Page<Task>> {
  const { search, status, type, owner, sort = "newest", limit, cursor } = input;
  const filters = allOf(
    sql`NOT is_heartbeat`,
    status ? sql`status = ${literal(status)}` : sql`status <> 'deleted'`,
    type && sql`type = ${literal(type)}`,
    owner && sql`owner_id = ${asUuid(owner === OWN_TASKS ? actor.userId : owner)}::uuid`,
  );
  const [order, beyond] = sort === "newest" ? [raw("key DESC, id DESC"), raw("<")] : [raw("key, id"), raw(">")];
  const start: Position = cursor ? readCursor(sort, cursor) : { leg: 0 };

  const rows: (Row & Pick<Leg, "field">)[] = [];
  for (const [index, { field, where: inLeg }] of LEGS[sort].slice(start.leg).entries()) {
    if (rows.length > limit) break;
    const column = COLUMNS[field];
    const after = index === 0 && start.after;
    const place = allOf(
      sql`workspace_id = ${actor.workspaceId}::uuid`,
      inLeg,
      after && sql`(${column}, id) ${beyond} (${after.key}, ${after.id}::uuid)`,
    );
    const found = await firstRows(actor, { place, filters, column, order, take: limit + 1 - rows.length }, search);
    rows.push(...found.map((row) => ({ ...row, field })));
  }
  const { items, nextCursor } = toPage(rows, limit, (row) => writeCursor(sort, row.field, row));
  const ids = items.map(({ id }) => id);
  return {
    items: await inOrderOf(ids, (where) => db().task.findMany({ where: { ...where, ...tasksOf(actor) } })),
    nextCursor,
  };
}
