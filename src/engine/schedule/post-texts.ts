import { v7 as uuid } from "uuid";
import type { TaskFires } from "@/features/tasks/server/fires";
import type { LockedTx } from "@/ledger/lock";
import { queueDeliveries } from "@/ledger/outbox";
import { reportStarted } from "@/ledger/report";
import { IS_LAST_RUN } from "./start";

type Posted = { id: string; workspaceId: string; taskId: string; lateMs: number; isSentOn: boolean };

/**
 * Claims, starts and ends the fires of text tasks that nothing can hold up. It leaves the rows that claiming and
 * starting would, but writes each of them once, which halves the time of a crowd.
 */
export async function postTexts(tx: LockedTx, plans: TaskFires[], now: Date): Promise<void> {
  const fires = plans.map(({ taskId, fire, nextRunAt }) => ({
    task_id: taskId,
    due: fire,
    following: nextRunAt,
    run_id: uuid(),
    opened_id: uuid(),
    message_id: uuid(),
  }));

  const posted = await tx.$queryRaw<Posted[]>`
    WITH firing AS (
      SELECT fire.*, task.*, ${now}::timestamptz AS at, ${IS_LAST_RUN} AS is_last,
             -- A due time can come round again after a schedule is changed on a server whose clock is behind.
             (SELECT true FROM runs WHERE task_id = task.id AND scheduled_for = due AND trigger = 'scheduled') IS NULL AS is_new
      FROM json_to_recordset(${JSON.stringify(fires)}::json)
        AS fire(task_id uuid, due timestamptz, following timestamptz, run_id uuid, opened_id uuid, message_id uuid)
      JOIN tasks task ON task.id = fire.task_id
    ), moved AS (
      UPDATE tasks SET started_count = tasks.started_count + is_new::int,
                       next_run_at = CASE WHEN NOT (is_new AND is_last) THEN following END,
                       status = CASE WHEN following IS NULL OR is_new AND is_last THEN 'completed' ELSE tasks.status END
      FROM firing WHERE tasks.id = firing.task_id
    ), opened AS (
      INSERT INTO conversations (id, workspace_id, agent_id, topic_id, creator_id, title, created_at, last_message_at,
                                 private_data)
      SELECT opened_id, workspace_id, agent_id, topic_id, owner_id, name, at, at, private_data FROM firing WHERE is_new
    ), said AS (
      INSERT INTO messages (id, conversation_id, run_id, role, text, created_at)
      SELECT message_id, opened_id, run_id, 'assistant', prompt, at FROM firing WHERE is_new
    ), filed AS (
      INSERT INTO inbox_items (id, workspace_id, user_id, kind, run_id, created_at)
      SELECT message_id, workspace_id, owner_id, 'result', run_id, at FROM firing
      WHERE is_new AND save_to_inbox
        AND EXISTS (SELECT FROM members WHERE workspace_id = firing.workspace_id AND user_id = firing.owner_id)
    )
    INSERT INTO runs (id, workspace_id, owner_id, task_id, task_name, conversation_id, agent_id, trigger, type, status,
                      scheduled_for, started_at, finished_at, output, input_tokens, output_tokens, cost_usd,
                      timeout_seconds, save_to_inbox, deliver_to, rules, revision, private_data, reviewed)
    SELECT run_id, workspace_id, owner_id, task_id, name, opened_id, agent_id, 'scheduled', 'text', 'succeeded',
           due, at, at, prompt, 0, 0, 0, timeout_seconds, save_to_inbox, deliver_to, run_rules, revision, private_data,
           -- A success is news only after trouble: an open incident, or a run that may yet open one.
           (SELECT min(finished_at) FROM runs WHERE NOT reviewed AND task_id IS NOT NULL AND finished_at IS NOT NULL) IS NULL
             AND NOT EXISTS (SELECT FROM incidents WHERE task_id = firing.task_id)
    FROM firing WHERE is_new
    RETURNING id, workspace_id AS "workspaceId", task_id AS "taskId", deliver_to IS NOT NULL AS "isSentOn",
              (extract(epoch FROM started_at - scheduled_for) * 1000)::float8 AS "lateMs"`;

  reportStarted(
    tx,
    posted.map((run) => ({ ...run, status: "succeeded", reason: null })),
  );
  const sentOn = posted.filter(({ isSentOn }) => isSentOn).map(({ id }) => id);
  if (sentOn.length > 0) await queueDeliveries(tx, sentOn, now);
}
