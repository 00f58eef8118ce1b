import type { Database } from "@/server/database/client";
import { settings } from "@/server/settings";
import type { QueuedRun } from "./admit";

const BATCH = 1000;

/**
 * The claimed runs that need a decision now, oldest first. Workspaces take turns within a batch, and each reads only
 * as far into its line as it has room for, so the cost follows the batch and not the crowd.
 */
export function findQueuedRuns(tx: Database, now: Date): Promise<QueuedRun[]> {
  return tx.$queryRaw<QueuedRun[]>`
    WITH room AS MATERIALIZED (
      SELECT workspace.id, greatest(0, ${settings().CARILLON_MAX_RUNNING}::int - count(running.id))::int AS free
      FROM workspaces workspace
      LEFT JOIN runs running
        ON running.workspace_id = workspace.id AND running.status = 'running' AND running.task_id IS NOT NULL
      GROUP BY workspace.id
    ), candidate AS (
      SELECT line.*, row_number() OVER (PARTITION BY room.id, lane.type ORDER BY line.scheduled_for) AS turn
      FROM room CROSS JOIN unnest(enum_range(NULL::task_type)) AS lane(type)
      CROSS JOIN LATERAL (
        SELECT id, workspace_id, task_id, conversation_id, when_busy, type, scheduled_for, retry_count, next_retry_at
        FROM runs
        WHERE workspace_id = room.id AND type = lane.type
          AND status = 'claimed' AND task_id IS NOT NULL AND next_retry_at IS NULL
        ORDER BY scheduled_for
        LIMIT CASE lane.type WHEN 'agent' THEN least(room.free, ${BATCH}::int) ELSE ${BATCH}::int END
      ) line
      UNION ALL
      -- Chat messages, and runs that were busy. They go first.
      SELECT id, workspace_id, task_id, conversation_id, when_busy, type, scheduled_for, retry_count, next_retry_at, 0
      FROM runs WHERE status = 'claimed' AND (task_id IS NULL OR next_retry_at IS NOT NULL)
    ), examined AS (
      SELECT candidate.*,
        (SELECT true FROM runs WHERE conversation_id = candidate.conversation_id AND status = 'running') IS NOT NULL
          AS conversation_busy,
        (SELECT max_concurrency FROM tasks WHERE id = candidate.task_id) - (
          SELECT count(*)::int FROM runs
          WHERE task_id = candidate.task_id AND finished_at IS NULL AND status IN ('running', 'waiting')
        ) AS task_room
      FROM candidate
    ), batch AS (
      SELECT * FROM examined
      WHERE turn > 0 OR next_retry_at <= ${now} OR (NOT conversation_busy AND coalesce(task_room, 1) > 0)
      ORDER BY turn, scheduled_for, id LIMIT ${BATCH}
    )
    SELECT batch.id, workspace_id AS "workspaceId", task_id AS "taskId", conversation_id AS "conversationId",
           when_busy::text AS "whenBusy", type::text, retry_count AS "retryCount", next_retry_at AS "nextRetryAt",
           conversation_busy AS "conversationBusy", task_room AS "taskRoom", room.free AS "workspaceRoom",
           CASE WHEN task_room <= 0 THEN (
             SELECT true FROM runs WHERE task_id = batch.task_id AND finished_at IS NULL AND status = 'waiting' LIMIT 1
           ) END IS NOT NULL AS "awaitsApproval"
    FROM batch JOIN room ON room.id = batch.workspace_id
    ORDER BY scheduled_for, batch.id`;
}

/** Runs whose wait is over, one for each conversation that is free. */
export function findResumableRuns(tx: Database, now: Date): Promise<{ id: string; workspaceId: string }[]> {
  return tx.$queryRaw`
    SELECT DISTINCT ON (conversation_id) id, workspace_id AS "workspaceId" FROM runs waiting
    WHERE status = 'waiting' AND available_at <= ${now}
      AND NOT EXISTS (SELECT FROM runs WHERE conversation_id = waiting.conversation_id AND status = 'running')
    ORDER BY conversation_id, available_at`;
}
