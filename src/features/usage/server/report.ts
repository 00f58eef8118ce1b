import { NIL } from "uuid";
import type { Caller } from "@/access/caller";
import { Prisma } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import { parseTimestamp } from "@/lib/time/parse";
import { DAY, dateText, dayOf } from "@/lib/time/wall-time";
import { toWall } from "@/lib/time/zones";
import { db } from "@/server/database/client";
import { keptSums } from "@/server/kept-sums";
import type { Report, ReportRequest, Totals } from "../schema";
import { zoneOf } from "./accounts";
import { reportSavings } from "./savings";

const { raw } = Prisma;

const DAYS = { usual: 30, most: 366 };
const NOTHING: Totals = {
  calls: 0,
  inputTokens: 0,
  outputTokens: 0,
  cachedInputTokens: 0,
  costUsd: 0,
  cacheSavingUsd: 0,
  unmeteredCalls: 0,
  unpricedCalls: 0,
};

const TOTALS = Prisma.sql`
  sum(calls)::float8 AS calls,
  CASE WHEN sum(unmetered_calls) < sum(calls) THEN sum(input_tokens::float8) END AS "inputTokens",
  CASE WHEN sum(unmetered_calls) < sum(calls) THEN sum(output_tokens::float8) END AS "outputTokens",
  CASE WHEN sum(unpriced_calls) < sum(calls) THEN sum(cost_usd) END AS "costUsd",
  CASE WHEN sum(unmetered_calls) < sum(calls) THEN sum(cached_input_tokens::float8) END AS "cachedInputTokens",
  CASE WHEN sum(unpriced_calls) < sum(calls) THEN sum(cache_saving_usd) END AS "cacheSavingUsd",
  sum(unmetered_calls)::float8 AS "unmeteredCalls", sum(unpriced_calls)::float8 AS "unpricedCalls"`;

const ORDERS = {
  tokens: Prisma.sql`"inputTokens" + "outputTokens" DESC NULLS LAST, calls DESC, id`,
  usd: Prisma.sql`"costUsd" DESC NULLS LAST, calls DESC, id`,
};

function datesOf({ from, to }: ReportRequest, today: number): string[] {
  const read = (typed: string, field: string): number => dayOf(parseTimestamp(typed, field).wall);
  const start = from ? read(from, "from") : undefined;
  const last = to ? read(to, "to") : Math.max(today, start ?? today);
  const first = start ?? last - DAYS.usual + 1;
  if (last < first) throw new AppError("invalid", "runs.errors.backwards", { field: "to" });
  if (last - first >= DAYS.most) {
    throw new AppError("invalid", "usage.errors.periodTooLong", { field: "from", values: { limit: DAYS.most } });
  }
  return Array.from({ length: last - first + 1 }, (_, index) => dateText((first + index) * DAY));
}

type Cell = Totals & { date: string | null; rows: number };

const TOKENS_AND_COSTS = Prisma.sql`
  sum(calls) AS calls, sum(unmetered_calls) AS unmetered_calls, sum(unpriced_calls) AS unpriced_calls,
  sum(input_tokens::float8) AS input_tokens, sum(output_tokens::float8) AS output_tokens,
  sum(cached_input_tokens::float8) AS cached_input_tokens, sum(cost_usd) AS cost_usd, sum(cache_saving_usd) AS cache_saving_usd`;

/** Selects the breakdown of `rows` by one column, whose values `table` names. */
function breakdownOf(rows: Prisma.Sql, column: string, table: string, { sort, limit }: ReportRequest): Prisma.Sql {
  return Prisma.sql`
    WITH shares AS (SELECT nullif(${raw(column)}, ${NIL}::uuid) AS id, ${TOTALS} FROM ${rows} GROUP BY ${raw(column)})
    SELECT json_build_object('count', (SELECT count(*) FROM shares), 'items', coalesce(json_agg(largest), '[]'))
    FROM (
      SELECT *, (SELECT name FROM ${raw(table)} named WHERE named.id = shares.id) FROM shares ORDER BY ${ORDERS[sort]} LIMIT ${limit}
    ) largest`;
}

export async function getReport(caller: Caller, request: ReportRequest): Promise<Report> {
  const now = caller.clock();
  const timezone = await zoneOf(db(), caller.workspaceId);
  const dates = datesOf(request, dayOf(toWall(timezone, +now)));
  const [from = "", to = ""] = [dates[0], dates.at(-1)];
  const period = Prisma.sql`workspace_id = ${caller.workspaceId}::uuid AND day BETWEEN ${from}::date AND ${to}::date`;
  const inPeriod = Prisma.sql`usage_days WHERE ${period}`;

  return keptSums(["usage", period.values, timezone, request.sort, request.limit], now, async () => {
    // Without the task there are few cells, so one reading of the rows serves days, agents and members.
    const [[{ dated, agents, members }], [{ tasks }], savings] = await Promise.all([
      db().$queryRaw<[{ dated: Cell[] } & Pick<Report, "agents" | "members">]>`
        WITH cells AS (
          SELECT day, agent_id, user_id, count(*) AS rows, ${TOKENS_AND_COSTS} FROM ${inPeriod} GROUP BY 1, 2, 3
        ), dated AS (
          SELECT day AS date, sum(rows) AS rows, ${TOTALS} FROM cells GROUP BY ROLLUP (day) HAVING count(*) > 0
        )
        SELECT (SELECT coalesce(json_agg(dated), '[]') FROM dated) AS dated,
               (${breakdownOf(raw("cells"), "agent_id", "agents", request)}) AS agents,
               (${breakdownOf(raw("cells"), "user_id", "users", request)}) AS members`,
      db().$queryRaw<[Pick<Report, "tasks">]>`SELECT (${breakdownOf(inPeriod, "task_id", "tasks", request)}) AS tasks`,
      reportSavings(period, request),
    ]);
    const byDate = new Map(dated.map(({ date, rows: _, ...totals }) => [date, totals]));
    const days = dates.map((date) => ({ date, ...(byDate.get(date) ?? NOTHING) }));
    const sums = { from, to, timezone, total: byDate.get(null) ?? NOTHING, days, tasks, agents, members, savings };
    return { sums, rowsRead: dated.find(({ date }) => date === null)?.rows ?? 0 };
  });
}
