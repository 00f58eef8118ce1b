import type { Caller } from "@/access/caller";
import type { Amount } from "@/features/usage/amount";
import { zoneOf } from "@/features/usage/server/accounts";
import { Prisma } from "@/generated/prisma/client";
import { DAY, dateText, dayOf } from "@/lib/time/wall-time";
import { toWall } from "@/lib/time/zones";
import { db } from "@/server/database/client";
import { keptSums } from "@/server/kept-sums";
import type { OverviewRequest, Spend } from "../schema";

/** A jump is at least this many times as much, and more by an amount that someone would care about. */
const JUMP = { times: 2, usd: 0.05, tokens: 10_000 };
const MOST_JUMPS = 5;

type Period = { workspaceId: string; days: number; today: number };
type DayRow = Spend["days"][number] & { unpricedCalls: number; rows: number };

const firstDay = ({ today, days }: Period, periodsBack: number): string =>
  dateText((today - periodsBack * days + 1) * DAY);

const inBothPeriods = (period: Period): Prisma.Sql => Prisma.sql`
  usage_days WHERE workspace_id = ${period.workspaceId}::uuid
    AND day BETWEEN ${firstDay(period, 2)}::date AND ${dateText(period.today * DAY)}::date`;

function findJumps(period: Period): Promise<Spend["jumps"]> {
  const isCurrent = Prisma.sql`day >= ${firstDay(period, 1)}::date`;
  const sumWhere = (condition: Prisma.Sql): Prisma.Sql => Prisma.sql`
    CASE WHEN sum(unpriced_calls) = 0 THEN sum(cost_usd) FILTER (WHERE ${condition})
         ELSE sum((input_tokens + output_tokens)::float8) FILTER (WHERE ${condition}) END`;
  return db().$queryRaw<Spend["jumps"]>`
    SELECT task.id AS "taskId", task.name AS "taskName", unit, current, previous
    FROM (
      SELECT task_id, CASE WHEN sum(unpriced_calls) = 0 THEN 'usd' ELSE 'tokens' END AS unit,
             ${sumWhere(isCurrent)} AS current, ${sumWhere(Prisma.sql`NOT ${isCurrent}`)} AS previous,
             count(*) FILTER (WHERE ${isCurrent}) AS current_days, count(*) FILTER (WHERE NOT ${isCurrent}) AS previous_days
      FROM ${inBothPeriods(period)} GROUP BY task_id
    ) sums
    JOIN tasks task ON task.id = sums.task_id AND task.status <> 'deleted'
    WHERE previous > 0 AND current >= ${JUMP.times}::float8 * previous
      AND current - previous >= CASE unit WHEN 'usd' THEN ${JUMP.usd}::float8 ELSE ${JUMP.tokens}::float8 END
      -- One that was made during the earlier period has only had more days to run.
      AND (task.created_at < ${firstDay(period, 2)}::date
           OR current * previous_days >= ${JUMP.times}::float8 * previous * current_days)
    ORDER BY unit DESC, current - previous DESC, task.id LIMIT ${MOST_JUMPS}`;
}

function total(days: Amount[]): Amount {
  return days.reduce((sum, day) => ({ tokens: sum.tokens + day.tokens, usd: sum.usd + day.usd }), {
    tokens: 0,
    usd: 0,
  });
}

async function addUp(period: Period): Promise<{ sums: Omit<Spend, "asOf">; rowsRead: number }> {
  const [rows, jumps] = await Promise.all([
    db().$queryRaw<DayRow[]>`
      SELECT to_char(day, 'YYYY-MM-DD') AS date, sum((input_tokens + output_tokens)::float8) AS tokens, sum(cost_usd) AS usd,
             sum(unpriced_calls)::float8 AS "unpricedCalls", count(*)::int AS rows
      FROM ${inBothPeriods(period)} GROUP BY day`,
    findJumps(period),
  ]);
  const days = Array.from({ length: 2 * period.days }, (_, index) => {
    const date = dateText((period.today - 2 * period.days + 1 + index) * DAY);
    const { tokens = 0, usd = 0 } = rows.find((row) => row.date === date) ?? {};
    return { date, tokens, usd };
  });
  const [previous, current] = [total(days.slice(0, period.days)), total(days.slice(period.days))];
  const unpricedCalls = rows.reduce((sum, row) => sum + (row.date >= firstDay(period, 1) ? row.unpricedCalls : 0), 0);
  // Dollars say nothing if either period's use had no price.
  const isPriced =
    [current, previous].every(({ usd, tokens }) => usd > 0 || tokens === 0) && current.usd + previous.usd > 0;
  return {
    sums: { unit: isPriced ? "usd" : "tokens", current, previous, unpricedCalls, days, jumps },
    rowsRead: rows.reduce((sum, row) => sum + row.rows, 0),
  };
}

/** The last `days` days against those before. */
export async function findSpend({ workspaceId, clock }: Caller, { days }: OverviewRequest): Promise<Spend> {
  const now = clock();
  const period = { workspaceId, days, today: dayOf(toWall(await zoneOf(db(), workspaceId), +now)) };
  return keptSums(["spend", period], now, () => addUp(period));
}
