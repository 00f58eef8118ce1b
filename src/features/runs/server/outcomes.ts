import type { Caller } from "@/access/caller";
import { Prisma } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import { keptSums } from "@/server/kept-sums";
import { bucketEdges, resolvePeriod } from "../period";
import type { OutcomeBucket, Outcomes, RunFilter } from "../schema";
import type { RunStatus } from "../statuses";
import { runsMatching } from "./filter";

/** So that a fire on the embedded database never waits long behind one statement. */
export const RUNS_AT_ONCE = 10_000;

/** `at` and `id` are of the slice's last run, if it is full. */
type Tally = { bucket: number; status: RunStatus; count: number; at: Date | null; id: string | null };

async function countByBucket(
  matching: Prisma.Sql,
  edges: Date[],
): Promise<{ buckets: OutcomeBucket[]; rowsRead: number }> {
  const starts = edges.slice(0, -1).map((edge) => edge.toISOString());
  const buckets = starts.map((start): OutcomeBucket => ({ start, counts: {} }));
  let rowsRead = 0;
  for (let after = Prisma.sql`scheduled_for >= ${edges[0]}`; ; ) {
    const tallies = await db().$queryRaw<Tally[]>`
      WITH slice AS (
        SELECT scheduled_for AS at, id, status FROM runs WHERE ${matching} AND ${after} AND scheduled_for < ${edges.at(-1)}
        ORDER BY scheduled_for, id LIMIT ${RUNS_AT_ONCE}
      )
      SELECT bucket, status::text, count, last.*
      FROM (SELECT width_bucket(at, ${starts}::timestamptz[]) - 1 AS bucket, status, count(*)::int FROM slice GROUP BY 1, 2) tally
      LEFT JOIN (SELECT at, id FROM slice ORDER BY at, id OFFSET ${RUNS_AT_ONCE - 1}) last ON true`;
    for (const { bucket, status, count } of tallies) {
      const { counts } = buckets[bucket] as OutcomeBucket;
      counts[status] = (counts[status] ?? 0) + count;
      rowsRead += count;
    }
    const [last] = tallies;
    if (!last?.id) return { buckets, rowsRead };
    after = Prisma.sql`(scheduled_for, id) > (${last.at}::timestamptz, ${last.id}::uuid)`;
  }
}

export async function countOutcomes(caller: Caller, filter: RunFilter): Promise<Outcomes> {
  const now = caller.clock();
  // Worked out here, so that the days are the list's own whatever zone rules the database has.
  const { unit, edges } = bucketEdges(resolvePeriod(filter, caller.timezone), caller.timezone, now);
  const matching = runsMatching(caller, filter);
  return keptSums(["outcomes", matching.sql, matching.values, edges], now, async () => {
    const { buckets, rowsRead } = await countByBucket(matching, edges);
    return { sums: { unit, buckets }, rowsRead };
  });
}
