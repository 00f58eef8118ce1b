import type { RunStatus } from "@/features/runs/statuses";
import { db } from "@/server/database/client";

const DAY_MS = 86_400_000;
// On the embedded database a long query delays every fire, so a busy day is judged by its newest runs.
const MOST_RUNS = 10_000;

export type LastDay = {
  runs: number;
  /** Whether there were more runs than these. */
  isSample: boolean;
  outcomes: Partial<Record<RunStatus, number>>;
  deliveries: Partial<Record<"sent" | "failed" | "unknown", number>>;
  /** In seconds. Null if nothing has fired. */
  lateness: { median: number; p95: number; worst: number } | null;
  tokens: number;
};

/** The runs of the last 24 hours, in every workspace. */
export async function readLastDay(now: Date, mostRuns = MOST_RUNS): Promise<LastDay> {
  const [day] = await db().$queryRaw<[LastDay]>`
    WITH day AS (
      -- Ids rise with time, so this reads only the end of the primary key.
      SELECT * FROM (
        SELECT id, status, origin, scheduled_for, started_at, input_tokens, output_tokens
        FROM runs ORDER BY id DESC LIMIT ${mostRuns}
      ) newest WHERE scheduled_for > ${new Date(+now - DAY_MS)}
    )
    SELECT count(*)::int AS runs, count(*) = ${mostRuns} AS "isSample",
      (coalesce(sum(input_tokens), 0) + coalesce(sum(output_tokens), 0))::float8 AS tokens,
      (SELECT coalesce(json_object_agg(status, count), '{}') FROM (SELECT status, count(*) FROM day GROUP BY 1) counts)
        AS outcomes,
      (
        SELECT coalesce(json_object_agg(status, count), '{}')
        FROM (SELECT status, count(*) FROM deliveries WHERE kind = 'result' AND run_id IN (SELECT id FROM day) GROUP BY 1) counts
      ) AS deliveries,
      (
        SELECT json_build_object('median', percentile_disc(0.5) WITHIN GROUP (ORDER BY late),
                                 'p95', percentile_disc(0.95) WITHIN GROUP (ORDER BY late), 'worst', max(late))
        FROM day, extract(epoch FROM started_at - scheduled_for) AS late
        WHERE origin = 'scheduled' AND started_at IS NOT NULL HAVING count(*) > 0
      ) AS lateness
    FROM day`;
  return day;
}
