import type { Diagnostics } from "@/features/admin/schema";
import { db } from "@/server/database/client";
import { settings } from "@/server/settings";
import { isTicking, readClockState } from "./last-tick";

/** How the whole instance is doing. It holds counts and times, and nothing of any workspace's. */
export type Health = Pick<Diagnostics, "database" | "clock"> & {
  engine: Omit<Diagnostics["engine"], "overdueSeconds">;
  backlog: Backlog;
};

export type Backlog = {
  activeTasks: number;
  /** Tasks whose fire is due and has no record yet, and how long the oldest has been. */
  overdueTasks: number;
  overdueSeconds: number;
  claimed: number;
  running: number;
  waiting: number;
  pendingDeliveries: number;
  pendingSeconds: number;
};

export async function readHealth(now: Date): Promise<Health> {
  const { DATABASE_URL, INNGEST_EVENT_KEY } = settings();
  const lastTick = await db().enginePulse.findFirst();
  const askedAt = Date.now();
  const [{ version, clock }] = await db().$queryRaw<[{ version: string; clock: Date }]>`
    SELECT split_part(current_setting('server_version'), ' ', 1) AS version, clock_timestamp() AS clock`;
  // The database read its clock at some point while the query was out, so only what falls outside that is a difference.
  const clockAheadMs = +clock - Math.min(Math.max(+clock, askedAt), Date.now());

  return {
    database: { kind: DATABASE_URL ? "postgres" : "embedded", version, clockAheadMs },
    engine: {
      driver: INNGEST_EVENT_KEY ? "inngest" : "runner",
      isTicking: await isTicking(now),
      tickedAt: lastTick?.tickedAt.toISOString() ?? null,
    },
    clock: await readClockState(now),
    backlog: await readBacklog(now),
  };
}

/** Each part reads a partial index, so history costs nothing. */
async function readBacklog(now: Date): Promise<Backlog> {
  const [backlog] = await db().$queryRaw<[Backlog]>`
    SELECT * FROM (
      SELECT count(*)::int AS "activeTasks", count(*) FILTER (WHERE next_run_at <= ${now})::int AS "overdueTasks",
             greatest(0, extract(epoch FROM ${now}::timestamptz - min(next_run_at)))::float8 AS "overdueSeconds"
      FROM tasks WHERE status = 'active'
    ) due, (
      SELECT count(*) FILTER (WHERE status = 'claimed')::int AS claimed,
             count(*) FILTER (WHERE status = 'running')::int AS running,
             count(*) FILTER (WHERE status = 'waiting')::int AS waiting
      FROM runs WHERE finished_at IS NULL
    ) unfinished, (
      SELECT count(*)::int AS "pendingDeliveries",
             greatest(0, extract(epoch FROM ${now}::timestamptz - min(coalesce(resent_at, created_at))))::float8
               AS "pendingSeconds"
      FROM deliveries WHERE status = 'pending'
    ) outbox`;
  return backlog;
}
