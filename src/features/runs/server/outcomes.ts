import type { Caller } from "@/access/caller";
import { Prisma } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import { listedOrigins } from "../origins";
import { bucketEdges, resolvePeriod } from "../period";
import type { OutcomeBucket, Outcomes, RunFilter } from "../schema";
import type { RunStatus } from "../statuses";

export async function countOutcomes(caller: Caller, filter: RunFilter): Promise<Outcomes> {
  const { taskId, status, trigger, quiet } = filter;
  const period = resolvePeriod(filter, caller.timezone);
  // Worked out here, so that the days are the list's own whatever zone rules the database has.
  const { unit, edges } = bucketEdges(period, caller.timezone, caller.clock());
  const conditions = [
    Prisma.sql`workspace_id = ${caller.workspaceId}::uuid AND origin = ANY(${listedOrigins(trigger)}::run_origin[])`,
    Prisma.sql`scheduled_for >= ${edges[0]} AND scheduled_for < ${edges.at(-1)}`,
    period.start && Prisma.sql`scheduled_for >= ${period.start}`,
    period.end && Prisma.sql`scheduled_for <= ${period.end}`,
    taskId ? Prisma.sql`task_id = ${asUuid(taskId)}::uuid` : undefined,
    status && Prisma.sql`status = ${status}::run_status`,
    quiet === undefined ? undefined : Prisma.sql`quiet = ${quiet}`,
  ].filter((condition) => condition !== undefined);

  const starts = edges.slice(0, -1).map((edge) => edge.toISOString());
  const rows = await db().$queryRaw<{ bucket: number; status: RunStatus; count: number }[]>`
    SELECT width_bucket(scheduled_for, ${starts}::timestamptz[]) - 1 AS bucket, status::text, count(*)::int
    FROM runs WHERE ${Prisma.join(conditions, " AND ")}
    GROUP BY bucket, runs.status`;

  const buckets = starts.map((start, index): OutcomeBucket => {
    const counts = rows.filter(({ bucket }) => bucket === index).map((row) => [row.status, row.count]);
    return { start, counts: Object.fromEntries(counts) };
  });
  return { unit, buckets };
}
