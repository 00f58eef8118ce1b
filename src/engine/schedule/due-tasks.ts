import type { DueTask } from "@/features/tasks/server/fires";
import { Prisma } from "@/generated/prisma/client";
import { type Half, isInHalf } from "@/ledger/lock";
import type { Transaction } from "@/server/database/client";

/** `isLoneText`: a text task in no chain, which opens its own conversation and has no open run to hold it up. */
export type Candidate = DueTask & { nextRunAt: Date; isLoneText: boolean; share: number };

/**
 * Up to `size` due tasks, in which workspaces have equal shares. The index is read in steps, from one due instant and
 * workspace to the next, so neither a crowd nor an idle workspace costs anything.
 */
export function findDue(tx: Transaction, now: Date, size: number, half?: Half): Promise<Candidate[]> {
  // The time is hidden from the planner, whose statistics date from before the crowd was due.
  const isDue = Prisma.sql`
    status = 'active' AND next_run_at <= (SELECT ${now}::timestamptz) AND ${half === undefined ? Prisma.sql`true` : isInHalf(half)}`;
  const due = Prisma.sql`SELECT next_run_at, workspace_id FROM tasks WHERE ${isDue}`;
  return tx.$queryRaw`
    WITH RECURSIVE step AS (
      (${due} ORDER BY 1, 2 LIMIT 1)
      UNION ALL
      SELECT next.* FROM step CROSS JOIN LATERAL (
        ${due} AND (next_run_at, workspace_id) > (step.next_run_at, step.workspace_id) ORDER BY 1, 2 LIMIT 1
      ) next
    ), front AS (SELECT workspace_id AS id FROM step LIMIT ${size}), waiting AS (
      SELECT id FROM front
      UNION
      -- A backlog of many instants may hide other workspaces, so only then is each one asked.
      SELECT id FROM workspaces workspace
      WHERE (SELECT count(*) = ${size} AND count(DISTINCT id) < ${size} FROM front)
        AND (SELECT true FROM tasks WHERE workspace_id = workspace.id AND ${isDue} ORDER BY next_run_at, id LIMIT 1) IS NOT NULL
    ), line AS MATERIALIZED (SELECT id, greatest(1, ${size}::int / count(*) OVER ())::int AS share FROM waiting)
    SELECT task.id, line.id AS "workspaceId", share, schedule, anchor_at AS "anchorAt", next_run_at AS "nextRunAt",
           grace_seconds AS "graceSeconds",
           type = 'text' AND conversation_id IS NULL AND chat_id IS NULL AND after IS NULL
             AND (SELECT true FROM task_links WHERE after_task_id = task.id LIMIT 1) IS NULL
             AND (SELECT true FROM runs WHERE task_id = task.id AND finished_at IS NULL LIMIT 1) IS NULL AS "isLoneText"
    FROM line CROSS JOIN LATERAL (
      SELECT * FROM tasks WHERE workspace_id = line.id AND ${isDue} ORDER BY next_run_at, id LIMIT share
    ) task
    ORDER BY next_run_at LIMIT ${size}`;
}
