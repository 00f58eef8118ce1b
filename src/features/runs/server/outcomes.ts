import type { Caller } from "@/access/caller";
import { Prisma } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import { literal } from "@/server/database/queries";
import { keptSums, MOST_ROWS_LIVE } from "@/server/kept-sums";
import { bucketEdges, resolvePeriod } from "../period";
import type { OutcomeBucket, Outcomes, RunFilter } from "../schema";
import { RUN_STATUSES, type RunStatus } from "../statuses";
import { conditionsOf, IS_UNUSUAL } from "./filter";

const { sql } = Prisma;

type Period = { bucket: number; opens: Date; closes: Date };
type Tally = { bucket: number; status: RunStatus; count: number };

/** Selects counts by status, from `opens` to `closes`. It takes the unwanted from all, since indexes alone have both. */
function tallyOf(caller: Caller, filter: RunFilter): Prisma.Sql {
  const { scope, kind } = conditionsOf(caller, filter);
  const counted = (count: Prisma.Sql, condition: Prisma.Sql): Prisma.Sql => sql`
    SELECT status, ${count} AS count FROM runs
    WHERE ${scope} AND scheduled_for >= opens AND scheduled_for < closes AND ${condition} GROUP BY status`;
  const { taskId, quiet, trigger = "scheduled" } = filter;
  if (taskId || quiet || trigger !== "scheduled") return counted(sql`count(*)`, kind);
  // Naming every status lets the index that starts with it be used.
  const all = counted(sql`count(*)`, sql`status IN (${Prisma.join(RUN_STATUSES.map(literal))})`);
  return sql`${all} UNION ALL ${counted(sql`-count(*)`, sql`${IS_UNUSUAL} AND NOT (${kind})`)}`;
}

/** Newest first, and more at once only while they hold little, so that a fire never waits long behind a statement. */
async function countPeriods(tally: Prisma.Sql, periods: Period[]): Promise<Tally[]> {
  const tallies: Tally[] = [];
  for (let left = periods.length, size = 1; left > 0; ) {
    const some = periods.slice(Math.max(0, left - size), left);
    const found = await db().$queryRaw<Tally[]>`
      SELECT bucket, status::text, sum(count)::int AS count
      FROM json_to_recordset(${JSON.stringify(some)}::json) AS period(bucket int, opens timestamptz, closes timestamptz),
        LATERAL (${tally}) tally
      GROUP BY bucket, tally.status HAVING sum(count) > 0`;
    tallies.push(...found);
    left -= size;
    size = total(found) < MOST_ROWS_LIVE ? 4 * size : Math.ceil(size / 4);
  }
  return tallies;
}

const total = (tallies: Tally[]): number => tallies.reduce((sum, { count }) => sum + count, 0);

export async function countOutcomes(caller: Caller, filter: RunFilter): Promise<Outcomes> {
  const now = caller.clock();
  // Worked out here, so that the days are the list's own whatever zone rules the database has.
  const { unit, edges } = bucketEdges(resolvePeriod(filter, caller.timezone), caller.timezone, now);
  const periods = edges.slice(1).map((closes, bucket) => ({ bucket, opens: edges[bucket] as Date, closes }));
  const tally = tallyOf(caller, filter);
  return keptSums(["outcomes", tally.sql, tally.values, edges], now, async () => {
    const tallies = await countPeriods(tally, periods);
    const buckets = periods.map(({ bucket, opens }): OutcomeBucket => {
      const counts = tallies.filter((row) => row.bucket === bucket).map(({ status, count }) => [status, count]);
      return { start: opens.toISOString(), counts: Object.fromEntries(counts) };
    });
    return { sums: { unit, buckets }, rowsRead: total(tallies) };
  });
}
