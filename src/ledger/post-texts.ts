import { v7 as uuid } from "uuid";
import { Prisma } from "@/generated/prisma/client";
import { scheduledRun } from "./enqueue";
import type { HalfLockedTx, LockedTx } from "./lock";
import { queueDeliveries } from "./outbox";
import { REPORTED_COLUMNS, reportStarted, type StartedRun } from "./report";
import {
  type Columns,
  IS_LAST_RUN,
  namesOf,
  OPEN_CONVERSATIONS,
  PUBLISH,
  selecting,
  TASK_SETTINGS,
} from "./statements";

export type TextFire = { taskId: string; dueAt: Date; nextRunAt: Date | null };

const { sql } = Prisma;

/**
 * The fast path: `enqueue`, `begin` and `finish` in one statement, for fires of text tasks that open their own
 * conversations and have no open run. It writes each row once, which halves the time of a crowd.
 */
export async function postTexts(tx: LockedTx | HalfLockedTx, fires: TextFire[], now: Date): Promise<void> {
  if (fires.length === 0) return;
  // Dates are slow to write out, and a crowd has only a few.
  const written = new Map<Date | null, string | undefined>();
  const textOf = (date: Date | null): string | undefined =>
    written.get(date) ?? written.set(date, date?.toISOString()).get(date);
  const rows = fires.map(({ taskId, dueAt, nextRunAt }) =>
    Object.assign(scheduledRun(taskId, dueAt), {
      dueAt: textOf(dueAt),
      nextRunAt: textOf(nextRunAt),
      id: uuid(),
      conversation_id: uuid(),
      message_id: uuid(),
    }),
  );
  const run: Columns = {
    id: sql`fire.id`,
    workspace_id: sql`task.workspace_id`,
    owner_id: sql`task.owner_id`,
    task_id: sql`task.id`,
    task_name: sql`task.name`,
    type: sql`task.type`,
    origin: sql`fire.origin`,
    scheduled_for: sql`fire."dueAt"`,
    when_busy: sql`fire."whenBusy"`,
    dedupe_key: sql`fire."dedupeKey"`,
    ...TASK_SETTINGS,
    conversation_id: sql`fire.conversation_id`,
    started_at: sql`${now}::timestamptz`,
    finished_at: sql`${now}::timestamptz`,
    status: sql`'succeeded'::run_status`,
    output: sql`task.prompt`,
    quiet: sql`false`,
    input_tokens: sql`0`,
    output_tokens: sql`0`,
    cached_input_tokens: sql`0`,
    cost_usd: sql`0`,
    cache_saving_usd: sql`0`,
    // A success is news only after trouble: an open incident, or a run that may yet open one.
    reviewed: sql`(SELECT min(finished_at) FROM runs WHERE NOT reviewed AND task_id IS NOT NULL AND finished_at IS NOT NULL) IS NULL
                  AND NOT EXISTS (SELECT FROM incidents WHERE task_id = task.id)`,
  };

  const posted = await tx.$queryRaw<(StartedRun & { isSent: boolean })[]>`
    WITH firing AS (
      SELECT ${selecting(run)}, task.topic_id, task.name, task.prompt AS message, fire.message_id,
             fire."nextRunAt" AS following, ${IS_LAST_RUN} AS is_last,
             (SELECT true FROM runs WHERE task_id = task.id AND dedupe_key = fire."dedupeKey") IS NULL AS is_new
      FROM json_to_recordset(${JSON.stringify(rows)}::json) AS fire(
        id uuid, "taskId" uuid, origin run_origin, "dueAt" timestamptz, "whenBusy" when_busy, "dedupeKey" text,
        "nextRunAt" timestamptz, conversation_id uuid, message_id uuid)
      JOIN tasks task ON task.id = fire."taskId"
    ), moved AS (
      UPDATE tasks SET started_count = tasks.started_count + is_new::int,
                       next_run_at = CASE WHEN NOT (is_new AND is_last) THEN following END,
                       status = CASE WHEN following IS NULL OR is_new AND is_last THEN 'completed' ELSE tasks.status END
      FROM firing WHERE tasks.id = firing.task_id
    ), ended AS NOT MATERIALIZED (SELECT * FROM firing WHERE is_new),
    opening AS (SELECT *, NULL::uuid AS sandbox_conversation_id FROM ended),
    ${OPEN_CONVERSATIONS}, ${PUBLISH}
    INSERT INTO runs (${namesOf(run)}) SELECT ${namesOf(run)} FROM ended
    RETURNING ${REPORTED_COLUMNS}, deliver_to IS NOT NULL AS "isSent",
              (extract(epoch FROM started_at - scheduled_for) * 1000)::float8 AS "lateMs"`;
  reportStarted(tx, posted);
  await queueDeliveries(tx, posted, now);
}
