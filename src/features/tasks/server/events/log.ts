import { v7 as uuid } from "uuid";
import { type EventOutcome, Prisma } from "@/generated/prisma/client";
import { type Database, db } from "@/server/database/client";
import type { FilterRule } from "../../event-settings";

// Each kind of event has its own share of a task's log, so that no flood of one pushes out another.
const KEPT = { accepted: 1000, refused: 1000, ignored: 200, forged: 20 };
const KEPT_BODIES_MB = 50;
const KEPT_DAYS = 30;
/** Longer than GitHub lets anyone ask for a redelivery. */
const SEEN_DAYS = 7;
const HOUR_MS = 3_600_000;
const BATCH = 200;

/** Whether a run that has not ended will read the body of `event`. */
const IS_NEEDED = Prisma.sql`coalesce(event.batch_id IN (
  SELECT event_batch_id FROM runs WHERE finished_at IS NULL AND event_batch_id IS NOT NULL
), false)`;

/** With no `parts`, its body is not kept. */
export type NewEvent = Pick<
  Prisma.TriggerEventCreateManyInput,
  "taskId" | "bytes" | "type" | "deliveryId" | "isJson" | "isReplay" | "runId"
> & { parts?: string[]; rule?: FilterRule };

/** Stores it a part at a time, outside any lock. It is unlisted until it has an outcome. */
export async function storeEvent({ parts = [], ...fields }: NewEvent, now: Date): Promise<string> {
  const id = uuid();
  await db().triggerEvent.createMany({
    data: { id, ...fields, outcome: "receiving", hasBody: parts.length > 0, receivedAt: now },
  });
  for (const [part, text] of parts.entries())
    await db().$executeRaw`INSERT INTO event_body_parts (event_id, part, text) VALUES (${id}::uuid, ${part}, ${text})`;
  return id;
}

/** For an event that starts no run. */
export async function logEvent(event: NewEvent, outcome: EventOutcome, now: Date): Promise<void> {
  await settleEvent({ id: await storeEvent(event, now), taskId: event.taskId }, outcome);
}

/** Gives a stored event that was not accepted its outcome, or with none, removes it. Then trims the task's log. */
export async function settleEvent(
  { id, taskId }: { id: string; taskId: string },
  outcome?: EventOutcome,
): Promise<void> {
  const where = { id, outcome: "receiving" } as const;
  await (outcome
    ? db().triggerEvent.updateMany({ where, data: { outcome } })
    : db().triggerEvent.deleteMany({ where }));
  await db().$executeRaw`
    WITH ranked AS (
      SELECT id, has_body, row_number() OVER newer > (${JSON.stringify(KEPT)}::json ->> share)::int AS is_over,
             sum(bytes) FILTER (WHERE has_body) OVER newer > ${KEPT_BODIES_MB * 2 ** 20}::int AS is_heavy
      FROM trigger_events event, LATERAL (
        SELECT CASE WHEN outcome = 'accepted' THEN 'accepted' WHEN outcome = 'bad_signature' THEN 'forged'
                    WHEN outcome IN ('full', 'paused', 'blocked') THEN 'refused' ELSE 'ignored' END AS share
      ) kind
      WHERE task_id = ${taskId}::uuid AND outcome <> 'receiving' AND NOT ${IS_NEEDED}
      WINDOW newer AS (PARTITION BY share ORDER BY position DESC)
    ), removed AS (
      DELETE FROM trigger_events WHERE id = ANY(ARRAY(SELECT id FROM ranked WHERE is_over))
    ), emptied AS (
      UPDATE trigger_events SET has_body = false
      WHERE id = ANY(ARRAY(SELECT id FROM ranked WHERE has_body AND is_heavy AND NOT is_over)) RETURNING id
    )
    DELETE FROM event_body_parts WHERE event_id = ANY(ARRAY(SELECT id FROM emptied))`;
}

/** All but those of a run that is going, which may still read them. */
export async function forgetTaskEvents(tx: Database, task: Prisma.TaskWhereInput): Promise<void> {
  await tx.triggerEvent.deleteMany({ where: { task, OR: [{ runId: null }, { run: { status: { not: "running" } } }] } });
}

/** Removes a batch of what is too old, belongs to a deleted task, or was cut off as it came. */
export async function pruneEvents(now: Date): Promise<void> {
  await db().seenDelivery.deleteMany({ where: { seenAt: { lt: new Date(+now - SEEN_DAYS * 24 * HOUR_MS) } } });
  await db().$executeRaw`
    DELETE FROM trigger_events WHERE id = ANY(ARRAY(
      SELECT event.id FROM trigger_events event
      JOIN tasks task ON task.id = event.task_id JOIN workspaces workspace ON workspace.id = task.workspace_id
      WHERE NOT ${IS_NEEDED} AND (
        task.status = 'deleted' OR outcome = 'receiving' AND received_at < ${new Date(+now - HOUR_MS)}
        OR received_at < ${now}::timestamptz - least((retention ->> 'days')::int, ${KEPT_DAYS}::int) * interval '24 hours')
      LIMIT ${BATCH}
    ))`;
}
