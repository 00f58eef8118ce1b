import { Prisma } from "@/generated/prisma/client";
import { FAILURES_BEFORE_PAUSE } from "@/lib/failure-streak";
import { some } from "./walk";

// What keeps an ended run, however old it is. Each takes the run's name in the statement.

const { raw, sql } = Prisma;

/** Work that is under way will still read it: a delivery, a join, or an open run that follows or repeats it. */
export function isInUse(name: string, workspaceId: string): Prisma.Sql {
  const run = raw(name);
  return sql`(
    ${some(sql`deliveries WHERE run_id = ${run}.id AND (status = 'pending' OR awaits_outcome)`)}
    OR ${some(sql`join_arrivals WHERE run_id = ${run}.id`)}
    OR ${some(sql`runs WHERE ${run}.event_batch_id IS NOT NULL AND event_batch_id = ${run}.event_batch_id AND finished_at IS NULL`)}
    OR ${run}.id IN (
      SELECT unnest(input_run_ids || parent_run_id || ARRAY(SELECT jsonb_array_elements_text(rules -> 'resumes')::uuid))
      FROM runs WHERE workspace_id = ${workspaceId}::uuid AND status IN ('claimed', 'running', 'waiting')
        AND (parent_run_id IS NOT NULL OR input_run_ids <> '{}')
    ) IS TRUE
  )`;
}

/** Whether `plan` can still be carried on. That of a task's run can't, once the run's trace has gone. */
export const PLAN_IS_ALIVE = sql`plan.content ->> 'state' IN ('todo', 'in_progress')
  AND NOT ${some(sql`runs WHERE id = plan.run_id AND task_id IS NOT NULL AND pruned`)}`;

/** Its task's next run, alerts or list are told of it: the latest run, fire, success and result, and a streak of failures. */
function speaksForTask(name: string): Prisma.Sql {
  const run = raw(name);
  const hasLater = (kind: Prisma.Sql, skipped = 0): Prisma.Sql => sql`((
    SELECT true FROM runs later
    WHERE task_id = ${run}.task_id AND (scheduled_for, id) > (${run}.scheduled_for, ${run}.id) AND finished_at IS NOT NULL AND ${kind}
    ORDER BY scheduled_for, id OFFSET ${raw(String(skipped))} LIMIT 1) IS NOT NULL)`;
  // A streak is counted without backfills, so only a live success ends one.
  const succeeded = sql`status = 'succeeded' AND (backfill_id IS NULL OR ${run}.backfill_id IS NOT NULL)`;
  const inStreak = sql`status IN ('succeeded', 'failed') AND retry_run_id IS NULL AND backfill_id IS NULL`;
  return sql`CASE
    WHEN ${run}.task_id IS NULL OR (SELECT status FROM tasks WHERE id = ${run}.task_id) = 'deleted' THEN false
    WHEN NOT ${hasLater(sql`(origin = 'scheduled' OR ${run}.origin <> 'scheduled')`)} THEN true
    WHEN ${run}.status = 'succeeded' THEN NOT ${hasLater(sql`${succeeded} AND (output IS NOT NULL OR ${run}.output IS NULL)`)}
    WHEN ${run}.status = 'failed' AND ${run}.retry_run_id IS NULL AND ${run}.backfill_id IS NULL
      THEN NOT (${hasLater(inStreak, FAILURES_BEFORE_PAUSE - 1)} OR ${hasLater(succeeded)})
    ELSE false END`;
}

/** Whether the run ended before `cutoff`, and nothing rests on its record or its result. */
export function isSpare(name: string, workspaceId: string, cutoff: Date): Prisma.Sql {
  const run = raw(name);
  return sql`(
    ${run}.finished_at < ${cutoff} IS TRUE AND (${run}.reviewed OR ${run}.task_id IS NULL)
    AND NOT ${speaksForTask(name)} AND NOT ${isInUse(name, workspaceId)}
    AND NOT ${some(sql`plans plan WHERE run_id = ${run}.id AND ${PLAN_IS_ALIVE}`)}
    AND NOT ${some(sql`plan_requests WHERE run_id = ${run}.id`)}
    AND NOT ${some(sql`proposals WHERE run_id = ${run}.id`)}
    -- A backfill reads its own runs, those that cover its fires, and those that its joins need.
    AND NOT ${some(sql`backfills
      WHERE finished_at IS NULL AND ${run}.scheduled_for BETWEEN first_due_at AND last_due_at
        AND (SELECT workspace_id FROM tasks WHERE id = backfills.task_id) = ${workspaceId}::uuid`)}
    -- Only their runs say what private data a conversation's plans may hold.
    AND (coalesce(${run}.private_data, '{}') = '{}'
      OR NOT ${some(sql`plans WHERE conversation_id = ${run}.conversation_id AND run_id IS DISTINCT FROM ${run}.id`)}
      OR ${some(sql`runs WHERE conversation_id = ${run}.conversation_id AND id > ${run}.id AND private_data @> ${run}.private_data`)})
  )`;
}
