import { Prisma } from "@/generated/prisma/client";
import type { Database } from "@/server/database/client";
import { settings } from "@/server/settings";
import type { QueuedRun } from "./admit";

const BATCH = 1000;
/** Of a workspace's limit on running runs, backfills have this share on top, so that they take no live run's place. */
const BACKFILL_SHARE = 0.25;

const CANDIDATE = Prisma.sql`
  id, workspace_id, task_id, conversation_id, when_busy, type, scheduled_for, retry_count, next_retry_at, is_catch_up,
  backfill_id IS NOT NULL AS is_backfill`;

const IN_LINE = Prisma.sql`
  status = 'claimed' AND task_id IS NOT NULL AND next_retry_at IS NULL AND NOT is_catch_up AND queue_position IS NULL`;
const CATCHING_UP = Prisma.sql`status = 'claimed' AND next_retry_at IS NULL AND is_catch_up`;

/** The body of the recursive query `name`. It steps through a line's index, so that idle workspaces cost nothing. */
function workspacesWith(line: Prisma.Sql, name: string): Prisma.Sql {
  const first = (where: Prisma.Sql): Prisma.Sql =>
    Prisma.sql`(SELECT workspace_id FROM runs WHERE ${where} ORDER BY workspace_id, type, scheduled_for LIMIT 1)`;
  return Prisma.sql`${first(line)} UNION ALL
    SELECT next.* FROM ${Prisma.raw(name)} last, LATERAL ${first(Prisma.sql`${line} AND workspace_id > last.workspace_id`)} next`;
}

// What stands in the way of a row called `run`.
const CONVERSATION_BUSY = Prisma.sql`
  (SELECT true FROM runs WHERE conversation_id = run.conversation_id AND status = 'running') IS NOT NULL`;
/** A live run never waits for a backfill's. Those go one at a time, and only while the task has room. */
const TASK_ROOM = Prisma.sql`(
  SELECT CASE WHEN run.is_backfill AND task.max_concurrency > live THEN 1 - backfilling ELSE task.max_concurrency - live END
  FROM tasks task, (
    SELECT count(*) FILTER (WHERE backfill_id IS NULL)::int AS live, count(backfill_id)::int AS backfilling FROM runs
    WHERE task_id = run.task_id AND finished_at IS NULL AND status IN ('running', 'waiting')
  ) going
  WHERE task.id = run.task_id
)`;

/**
 * The claimed runs that need a decision now, oldest first, with retries and backfills behind the rest. Workspaces take
 * turns within a batch, and each reads only as far into its line as it has room for, so the cost follows the batch and
 * not the crowd.
 */
export function findQueuedRuns(tx: Database, now: Date): Promise<QueuedRun[]> {
  const most = settings().CARILLON_MAX_RUNNING;
  const asFarAsRoom = Prisma.sql`CASE lane.type WHEN 'agent' THEN least(room.free, ${BATCH}::int) ELSE ${BATCH}::int END`;
  return tx.$queryRaw<QueuedRun[]>`
    WITH RECURSIVE in_line AS (${workspacesWith(IN_LINE, "in_line")}), catching_up AS (${workspacesWith(CATCHING_UP, "catching_up")}),
    held_back AS MATERIALIZED (
      -- Chat messages, and runs that were busy or had to wait.
      SELECT ${CANDIDATE} FROM runs
      WHERE status = 'claimed' AND (task_id IS NULL OR next_retry_at IS NOT NULL) AND coalesce(available_at <= ${now}, true)
        AND queue_position IS NULL
    ), room AS MATERIALIZED (
      SELECT id, greatest(0, ${most}::int - live)::int AS free,
             greatest(0, ${Math.ceil(most * BACKFILL_SHARE)}::int - backfilling)::int AS free_to_backfill
      FROM (TABLE in_line UNION TABLE catching_up UNION SELECT workspace_id FROM held_back) workspace(id)
      CROSS JOIN LATERAL (
        SELECT count(*) - count(backfill_id) AS live, count(backfill_id) AS backfilling FROM runs
        WHERE workspace_id = workspace.id AND status = 'running' AND task_id IS NOT NULL
      ) running
    ), candidate AS (
      SELECT line.*, row_number() OVER (PARTITION BY room.id, lane.type ORDER BY is_catch_up, line.scheduled_for) AS turn
      FROM room CROSS JOIN unnest(enum_range(NULL::task_type)) AS lane(type)
      CROSS JOIN LATERAL (
        (
          SELECT ${CANDIDATE} FROM runs
          WHERE workspace_id = room.id AND type = lane.type AND ${IN_LINE}
          ORDER BY scheduled_for LIMIT ${asFarAsRoom}
        ) UNION ALL (
          -- These stay in their line however long they wait, so only those that can start are read.
          SELECT * FROM (
            SELECT ${CANDIDATE} FROM runs
            WHERE workspace_id = room.id AND type = lane.type AND ${CATCHING_UP}
          ) run
          WHERE (type = 'text' OR NOT is_backfill OR room.free_to_backfill > 0)
            AND NOT ${CONVERSATION_BUSY} AND ${TASK_ROOM} > 0
          ORDER BY scheduled_for, id LIMIT ${asFarAsRoom}
        )
      ) line
      UNION ALL
      -- These go first.
      SELECT *, 0 FROM held_back
    ), examined AS (
      SELECT run.*, ${CONVERSATION_BUSY} AS conversation_busy, ${TASK_ROOM} AS task_room FROM candidate run
    ), batch AS (
      SELECT * FROM examined
      WHERE turn > 0 OR next_retry_at <= ${now} OR (NOT conversation_busy AND coalesce(task_room, 1) > 0)
      ORDER BY is_catch_up, turn, scheduled_for, id LIMIT ${BATCH}
    )
    SELECT batch.id, workspace_id AS "workspaceId", task_id AS "taskId", conversation_id AS "conversationId",
           -- No run is skipped for an event's.
           CASE WHEN (conversation_busy OR task_room <= 0) AND (
             SELECT true FROM runs WHERE task_id = batch.task_id AND finished_at IS NULL
               AND status IN ('running', 'waiting') AND queue_position IS NOT NULL LIMIT 1
           ) THEN 'wait' ELSE when_busy::text END AS "whenBusy",
           type::text, retry_count AS "retryCount", next_retry_at AS "nextRetryAt",
           is_catch_up AS "hasOwnLine", conversation_busy AS "conversationBusy", task_room AS "taskRoom",
           CASE WHEN is_backfill THEN least(room.free, room.free_to_backfill) ELSE room.free END AS "workspaceRoom",
           CASE WHEN task_room <= 0 THEN (
             SELECT true FROM runs WHERE task_id = batch.task_id AND finished_at IS NULL AND status = 'waiting' LIMIT 1
           ) END IS NOT NULL AS "awaitsApproval"
    FROM batch JOIN room ON room.id = batch.workspace_id
    ORDER BY is_catch_up, scheduled_for, batch.id`;
}

/** Runs whose wait is over, one for each conversation that is free. */
export function findResumableRuns(tx: Database, now: Date): Promise<{ id: string; workspaceId: string }[]> {
  return tx.$queryRaw`
    SELECT DISTINCT ON (conversation_id) id, workspace_id AS "workspaceId" FROM runs waiting
    WHERE status = 'waiting' AND available_at <= ${now}
      AND NOT EXISTS (SELECT FROM runs WHERE conversation_id = waiting.conversation_id AND status = 'running')
    ORDER BY conversation_id, available_at`;
}
