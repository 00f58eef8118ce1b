import { Prisma } from "@/generated/prisma/client";
import { deleteRuns, eraseQuotes, eraseTraces, expireAttachments } from "@/ledger/erase";
import type { LockedTx } from "@/ledger/lock";
import { db } from "@/server/database/client";
import { isInUse, isSpare } from "./needed";
import { type Age, some, type Walk } from "./walk";

const { sql } = Prisma;

/** All of a workspace's runs that were due before the cutoff. */
export const oldRuns = ({ workspaceId }: Age): Pick<Walk, "table" | "date" | "within"> => ({
  table: "runs",
  date: "scheduled_for",
  within: sql`workspace_id = ${workspaceId}::uuid`,
});

/** A run at a time, since each may have many megabytes. */
async function removeFiles(ids: string[]): Promise<void> {
  const runs = await db().attachment.groupBy({ by: ["runId"], where: { runId: { in: ids }, hash: { not: null } } });
  for (const { runId } of runs) await expireAttachments(db(), runId);
}

export async function removeFilesAndRecordings(ids: string[]): Promise<void> {
  await removeFiles(ids);
  for (const where of await db().recordedCall.groupBy({ by: ["runId"], where: { runId: { in: ids } } }))
    await db().recordedCall.deleteMany({ where });
}

/**
 * A task's latest success never goes whole, since its next run is told of it. Nor does one that made up for a fire,
 * which a backfill would then run again.
 */
const IS_QUIET_AND_SPARE = sql`(old.quiet AND NOT old.is_catch_up AND (old.task_id IS NULL OR ${some(sql`runs later
  WHERE later.task_id = old.task_id AND later.scheduled_for > old.scheduled_for AND later.status = 'succeeded'
    -- One that its pre-check ended has no conversation, and can't stand in for one that did the work.
    AND (NOT later.quiet OR later.conversation_id IS NOT NULL OR old.conversation_id IS NULL)
  ORDER BY scheduled_for`)}))`;

export function traces({ workspaceId }: Age): Walk[] {
  const unpruned = {
    table: "runs",
    date: "finished_at",
    within: sql`workspace_id = ${workspaceId}::uuid AND NOT pruned`,
    lighten: removeFilesAndRecordings,
  };
  const isIdle = sql`NOT ${isInUse("old", workspaceId)}`;
  return [
    { ...unpruned, goes: sql`${IS_QUIET_AND_SPARE} AND ${isIdle}`, counted: "quietRuns", remove: removeRuns },
    {
      ...unpruned,
      goes: sql`NOT ${IS_QUIET_AND_SPARE} AND ${isIdle}`,
      counted: "traces",
      weight: sql`${some(sql`run_steps WHERE run_id = old.id`)}::int`,
      remove: eraseTraces,
    },
  ];
}

export function attachments(age: Age): Walk[] {
  const kept = sql`attachments WHERE run_id = old.id AND hash IS NOT NULL`;
  return [
    {
      ...oldRuns(age),
      goes: sql`old.finished_at < ${age.cutoff} AND ${some(kept)} AND NOT ${isInUse("old", age.workspaceId)}`,
      counted: "attachments",
      weight: sql`(SELECT count(*) FROM ${kept})`,
      lighten: removeFiles,
    },
  ];
}

export function wholeRuns(age: Age): Walk[] {
  const { workspaceId, cutoff } = age;
  return [
    {
      ...oldRuns(age),
      goes: isSpare("old", workspaceId, cutoff),
      counted: "runs",
      lighten: removeFilesAndRecordings,
      async remove(tx, ids) {
        await rememberRemoved(tx, ids);
        await tx.plan.deleteMany({ where: { runId: { in: ids } } });
        await removeRuns(tx, ids);
      },
    },
    {
      // A deleted task's row is there only to give its name to these.
      table: "tasks",
      date: "created_at",
      within: sql`workspace_id = ${workspaceId}::uuid`,
      goes: sql`old.status = 'deleted' AND NOT (
        ${some(sql`runs WHERE task_id = old.id`)} OR ${some(sql`sandboxes WHERE task_id = old.id`)}
        OR ${some(sql`inbox_items WHERE task_id = old.id`)} OR ${some(sql`spending WHERE subject_id = old.id`)}
        OR old.id IN (SELECT task_id FROM script_days WHERE workspace_id = ${workspaceId}::uuid))`,
      remove: (tx, ids) => tx.task.deleteMany({ where: { id: { in: ids } } }),
    },
  ];
}

/** A run's record is what tells a backfill that its fire is done, and a mailbox that its message is. */
async function rememberRemoved(tx: LockedTx, ids: string[]): Promise<void> {
  await tx.$executeRaw`
    WITH mail AS (
      INSERT INTO seen_mail (watch_id, key, seen_at)
      SELECT watch.id, substr(dedupe_key, length('mail:') + 1), scheduled_for
      FROM runs JOIN mail_watches watch USING (task_id) WHERE runs.id = ANY(${ids}::uuid[]) AND origin = 'mail' AND dedupe_key IS NOT NULL
      ON CONFLICT DO NOTHING
    )
    UPDATE tasks SET fires_removed_until = greatest(fires_removed_until, last)
    FROM (
      SELECT task_id, max(scheduled_for) AS last FROM runs
      WHERE id = ANY(${ids}::uuid[]) AND coalesce(first_origin, origin) IN ('scheduled', 'backfill') GROUP BY task_id
    ) removed WHERE id = task_id`;
}

/** What a run said stays in its conversation, unless it was quiet. */
async function removeRuns(tx: LockedTx, ids: string[]): Promise<void> {
  await eraseQuotes(tx, ids);
  await tx.$executeRaw`
    DELETE FROM messages WHERE run_id = ANY(ARRAY(SELECT id FROM runs WHERE id = ANY(${ids}::uuid[]) AND quiet))`;
  // The news that a task recovered outlives the run that brought it.
  await tx.inboxItem.updateMany({ where: { runId: { in: ids }, kind: "alert" }, data: { runId: null } });
  await tx.$executeRaw`
    DELETE FROM conversations conversation USING runs run
    WHERE run.id = ANY(${ids}::uuid[]) AND run.quiet AND conversation.id = run.conversation_id
      AND conversation.created_at >= run.started_at AND conversation.chat_id IS NULL
      AND NOT EXISTS (SELECT FROM messages WHERE conversation_id = conversation.id)
      AND NOT EXISTS (SELECT FROM runs WHERE conversation_id = conversation.id AND id <> run.id)
      AND NOT EXISTS (SELECT FROM tasks WHERE conversation_id = conversation.id)
      AND NOT EXISTS (
        SELECT FROM sandboxes sandbox JOIN sandbox_files file ON file.sandbox_id = sandbox.id
        WHERE sandbox.conversation_id = conversation.id AND file.updated_at > run.finished_at
      )`;
  // A run's own rows count only against its own cap.
  await tx.spending.deleteMany({ where: { subjectId: { in: ids } } });
  await deleteRuns(tx, { id: { in: ids } });
}
