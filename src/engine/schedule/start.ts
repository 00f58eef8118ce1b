import { v7 as uuid } from "uuid";
import { TASK_DEFAULTS } from "@/features/tasks/schema";
import { Prisma } from "@/generated/prisma/client";
import type { LockedTx } from "@/ledger/lock";
import { withQueue } from "@/ledger/lock";
import { queueDeliveries } from "@/ledger/outbox";
import { REPORTED_COLUMNS, type ReportedRun, reportEnded, reportStarted, type StartedRun } from "@/ledger/report";
import { announceChange } from "@/server/changes";
import { admit, type Holdup, type QueuedRun } from "./admit";
import { findQueuedRuns, findResumableRuns } from "./queued-runs";

/** For a heartbeat with the target `last`: where its owner last spoke to its agent, and still may. */
const LAST_CHAT = Prisma.sql`(
  SELECT visit.chat_id FROM heartbeats beat
  JOIN chat_visits visit ON visit.agent_id = beat.agent_id AND visit.user_id = task.owner_id
  JOIN chats visited ON visited.id = visit.chat_id
  WHERE beat.task_id = task.id AND beat.target = 'last' AND (NOT visited.is_group OR beat.allow_group_chats AND EXISTS (
    SELECT FROM topic_members JOIN topics ON topics.id = topic_members.topic_id
    WHERE topics.id = visited.topic_id AND topics.archived_at IS NULL AND topic_members.user_id = task.owner_id
  ))
  ORDER BY visit.spoke_at DESC LIMIT 1
)`;

/** The task's own destinations and its chat, which is not sent to twice. */
const CHAT = Prisma.sql`jsonb_build_array(jsonb_build_object('channelId', chat.channel_id, 'chatId', chat.external_id))`;
const DESTINATIONS = Prisma.sql`CASE WHEN chat.id IS NULL OR task.deliver_to @> ${CHAT} THEN task.deliver_to
                                     ELSE ${CHAT} || coalesce(task.deliver_to, '[]') END`;

/** Whether one more scheduled run of `task` reaches its schedule's count. */
export const IS_LAST_RUN = Prisma.sql`coalesce(jsonb_typeof(task.schedule #> '{end,count}') = 'number'
  AND task.schedule #> '{end,count}' <= to_jsonb(task.started_count + 1), false)`;

/**
 * Resumes runs whose approval is settled, starts one batch of claimed runs, and applies the busy rule to those that
 * can't start. Returns whether anything changed, in which case there may be more.
 */
export async function startRuns(clock: () => Date = () => new Date()): Promise<boolean> {
  const changed = await withQueue(async (tx) => {
    const resumed = await findResumableRuns(tx, clock());
    if (resumed.length > 0) await resume(tx, resumed, clock());
    const queued = await findQueuedRuns(tx, clock());
    // Runs end outside the lock, so an earlier reading could date a start before the end that made room for it.
    const now = clock();
    const { start, holdups } = admit(queued, now);
    if (start.length > 0) await begin(tx, start, now);
    if (holdups.length > 0) await holdBack(tx, holdups, now);
    return start.length + holdups.length > 0 ? [...resumed, ...queued] : resumed;
  });
  for (const run of changed) announceChange(run.workspaceId);
  return changed.length > 0;
}

async function resume(tx: LockedTx, runs: { id: string }[], now: Date): Promise<void> {
  await tx.$executeRaw`
    UPDATE runs SET status = 'running', available_at = ${now}, reason = NULL
    WHERE id = ANY(${runs.map(({ id }) => id)}::uuid[])`;
}

/** Opens each run's conversation and posts its prompt. A text run has nothing more to do, so it also ends here. */
async function begin(tx: LockedTx, runs: QueuedRun[], now: Date): Promise<void> {
  const ids = runs.map((run, place) => ({
    place,
    run_id: run.id,
    conversation_id: run.conversationId ?? uuid(),
    message_id: uuid(),
  }));

  const started = await tx.$queryRaw<StartedRun[]>`
    WITH starting AS (
      SELECT ids.*, run.conversation_id IS NULL AS is_new, run.workspace_id, run.owner_id, run.task_id, run.trigger,
             run.type = 'text' AS is_text, coalesce(run.input, task.prompt) AS text, run.attachments, task.name,
             coalesce(task.agent_id, (SELECT agent_id FROM conversations WHERE id = run.conversation_id)) AS agent_id,
             task.topic_id, task.revision, coalesce(task.is_heartbeat, false) AS is_heartbeat,
             coalesce(task.timeout_seconds, run.timeout_seconds, ${TASK_DEFAULTS.timeoutSeconds}::int) AS timeout_seconds,
             coalesce(run.rules, task.run_rules) AS rules, run.private_data || task.private_data AS private_data,
             coalesce(run.deliver_to, ${DESTINATIONS}) AS deliver_to,
             -- A heartbeat's inbox is only the fallback for its last chat.
             coalesce(task.save_to_inbox, false) AND NOT (task.is_heartbeat AND chat.id IS NOT NULL) AS save_to_inbox,
             -- A server whose clock is behind must not record a start before the due time.
             greatest(${now}::timestamptz, run.scheduled_for) AS at,
             ${IS_LAST_RUN} AS is_last
      FROM json_to_recordset(${JSON.stringify(ids)}::json)
        AS ids(place int, run_id uuid, conversation_id uuid, message_id uuid)
      JOIN runs run ON run.id = ids.run_id
      LEFT JOIN tasks task ON task.id = run.task_id
      LEFT JOIN chats chat ON chat.id = CASE WHEN task.is_heartbeat THEN ${LAST_CHAT} ELSE task.chat_id END
    ), opened AS (
      INSERT INTO conversations (id, workspace_id, agent_id, topic_id, creator_id, title, created_at, last_message_at,
                                 private_data)
      SELECT conversation_id, workspace_id, agent_id, topic_id, owner_id, name, at, at, private_data
      FROM starting WHERE is_new
    ), reopened AS (
      UPDATE conversations SET last_message_at = starting.at, title = coalesce(title, starting.name),
        private_data = ARRAY(SELECT DISTINCT unnest(conversations.private_data || starting.private_data))
      FROM starting WHERE conversations.id = starting.conversation_id AND NOT is_new
    ), posted AS (
      INSERT INTO messages (id, conversation_id, run_id, author_id, role, text, attachments, created_at)
      SELECT message_id, conversation_id, run_id, CASE WHEN trigger = 'chat' THEN owner_id END,
             CASE WHEN is_text THEN 'assistant' ELSE 'user' END::message_role, text, attachments, at
      FROM starting ORDER BY place
    ), filed AS (
      INSERT INTO inbox_items (id, workspace_id, user_id, kind, run_id, created_at)
      SELECT message_id, workspace_id, owner_id, 'result', run_id, at FROM starting
      WHERE is_text AND save_to_inbox
        AND EXISTS (SELECT FROM members WHERE workspace_id = starting.workspace_id AND user_id = starting.owner_id)
    ), counted AS (
      UPDATE tasks SET started_count = started_count + 1,
                       status = CASE WHEN is_last THEN 'completed' ELSE status END,
                       next_run_at = CASE WHEN NOT is_last THEN next_run_at END
      FROM starting WHERE tasks.id = starting.task_id AND starting.trigger = 'scheduled'
    )
    UPDATE runs SET
      status = CASE WHEN is_text THEN 'succeeded' ELSE 'running' END::run_status,
      conversation_id = starting.conversation_id, timeout_seconds = starting.timeout_seconds, started_at = at,
      agent_id = starting.agent_id, save_to_inbox = starting.save_to_inbox, deliver_to = starting.deliver_to,
      rules = starting.rules, revision = starting.revision, is_heartbeat = starting.is_heartbeat,
      private_data = starting.private_data, reason = NULL, next_retry_at = NULL, input = NULL,
      available_at = CASE WHEN NOT is_text THEN ${now}::timestamptz END,
      finished_at = CASE WHEN is_text THEN at END, output = CASE WHEN is_text THEN text END,
      input_tokens = CASE WHEN is_text THEN 0 END, output_tokens = CASE WHEN is_text THEN 0 END,
      cost_usd = CASE WHEN is_text THEN 0 END
    FROM starting WHERE runs.id = starting.run_id
    RETURNING ${REPORTED_COLUMNS},
      CASE WHEN runs.trigger = 'scheduled' THEN extract(epoch FROM at - scheduled_for) * 1000 END::float8 AS "lateMs"`;
  reportStarted(tx, started);

  const ended = runs.filter(({ type }) => type === "text").map(({ id }) => id);
  if (ended.length > 0) await queueDeliveries(tx, ended, now);
}

async function holdBack(tx: LockedTx, holdups: Holdup[], now: Date): Promise<void> {
  const held = await tx.$queryRaw<ReportedRun[]>`
    UPDATE runs SET status = held.status, reason = held.reason, retry_count = held."retryCount",
                    next_retry_at = held."nextRetryAt",
                    finished_at = CASE WHEN held.status <> 'claimed' THEN ${now}::timestamptz END
    FROM json_to_recordset(${JSON.stringify(holdups)}::json)
      AS held(id uuid, status run_status, reason jsonb, "retryCount" int, "nextRetryAt" timestamptz)
    WHERE runs.id = held.id RETURNING ${REPORTED_COLUMNS}`;
  reportEnded(tx, held);
}
