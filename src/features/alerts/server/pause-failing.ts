import type { Reason } from "@/i18n/reasons";
import { autoPause } from "@/ledger/auto-pause";
import type { LockedTx } from "@/ledger/lock";
import { FAILURES_BEFORE_PAUSE } from "@/lib/failure-streak";
import { groupBy } from "@/lib/group-by";
import { ownText } from "@/lib/quote";
import type { Transaction } from "@/server/database/client";
import { type Alert, alertOn, type HealthEvent, type OwnedTask, summarise } from "../rules";

/** What no later run can get past until someone changes a setting. Each has its words in `keptFailing`. */
const PERMANENT: Reason["code"][] = [
  "noModel",
  "modelBadKey",
  "modelKeyUnreadable",
  "modelNoQuota",
  "modelUnknown",
  "modelRefused",
  "modelPrivateAddress",
  "modelOverflow",
  "promptTooLong",
  "budgetNeedsPrices",
];

/** Pauses the tasks whose latest runs all failed for a permanent cause. */
export async function pauseFailingTasks(tx: LockedTx, events: HealthEvent[], now: Date): Promise<void> {
  const suspects = events.filter(({ problem }) => problem?.cause && PERMANENT.includes(problem.cause.code));
  if (suspects.length === 0) return;
  const failing = await tx.$queryRaw<{ id: string; cause: string }[]>`
    SELECT task.id, (array_agg(run.code ORDER BY run.scheduled_for DESC))[1] AS cause
    FROM tasks task
    CROSS JOIN LATERAL (
      SELECT status, reason ->> 'code' AS code, scheduled_for, finished_at FROM runs
      WHERE task_id = task.id AND status IN ('succeeded', 'failed') AND retry_run_id IS NULL AND backfill_id IS NULL
      ORDER BY scheduled_for DESC, id DESC LIMIT ${FAILURES_BEFORE_PAUSE}
    ) run
    WHERE task.id = ANY(${suspects.map(({ taskId }) => taskId)}::uuid[]) AND task.status = 'active'
      -- A resume moves the anchor, and so starts the count again.
      AND run.status = 'failed' AND run.code = ANY(${PERMANENT}::text[]) AND run.finished_at > task.anchor_at
    GROUP BY task.id HAVING count(*) = ${FAILURES_BEFORE_PAUSE}`;

  for (const [cause, tasks] of groupBy(failing, (task) => task.cause)) {
    const reason: Reason = { code: "keptFailing", values: { runs: FAILURES_BEFORE_PAUSE, cause: ownText(cause) } };
    await autoPause(tx, { id: { in: tasks.map(({ id }) => id) } }, reason, now);
  }
}

/**
 * Alerts for tasks that were paused for their owners. The mark goes in the reason, so a new reason comes without it.
 */
export async function takePauseAlerts(tx: Transaction): Promise<Alert[]> {
  const paused = await tx.$queryRaw<(OwnedTask & { reason: Reason })[]>`
    WITH taken AS (
      UPDATE tasks SET status_reason = status_reason || '{"reviewed": true}'
      WHERE status_reason IS NOT NULL AND status_reason -> 'reviewed' IS NULL
      RETURNING id, workspace_id, owner_id, name, status, status_reason - 'reviewed' AS reason
    )
    SELECT id AS "taskId", workspace_id AS "workspaceId", owner_id AS "ownerId", name AS "taskName", reason FROM taken
    WHERE status = 'paused' ORDER BY id`;
  // The admins are told of an owner's leaving as it happens.
  const hasOwner = ({ reason }: { reason: Reason }): boolean => reason.code !== "ownerGone";
  const { summaries, covered } = summarise(paused.filter(hasOwner), "alertManyPaused");
  const singles = paused.map((task) => ({
    ...alertOn(task, task.reason),
    isForWatchers: covered.has(task) || !hasOwner(task),
  }));
  return [...summaries, ...singles];
}
