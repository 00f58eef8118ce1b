import { v7 as uuid } from "uuid";
import { lockWorkspace } from "@/access/workspace-lock";
import { firstFire, readSchedule } from "@/features/schedules/rules";
import type { Schedule } from "@/features/schedules/schema";
import { calendarFor } from "@/features/schedules/server/work-calendars";
import type { WorkCalendar } from "@/features/schedules/work-calendar";
import type { Task } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import type { LockedTx } from "@/ledger/lock";
import { REPORTED_COLUMNS, type ReportedRun, reportEnded } from "@/ledger/report";
import type { Transaction } from "@/server/database/client";
import { type FirePlan, type Gap, planFires } from "../rules";

export type DueTask = Pick<Task, "id" | "workspaceId" | "schedule" | "anchorAt" | "nextRunAt" | "graceSeconds">;
export type TaskFires = FirePlan & { taskId: string };

const SUPERSEDED: Reason = { code: "superseded" };

/** A new schedule's first fire, or its refusal. */
export async function firstFireIn(
  tx: Transaction,
  workspaceId: string,
  schedule: Schedule,
  now: Date,
  viewerZone: string,
  anchorAt = now,
): Promise<Date> {
  // So that the work calendar can't change before the task is saved.
  if ("workdays" in schedule && schedule.workdays) await lockWorkspace(tx, workspaceId);
  return firstFire(schedule, now, anchorAt, viewerZone, await calendarFor(tx, { workspaceId, schedule }));
}

/** Null if the task has no next fire, or its stored schedule can't be read. */
export function firesOf(task: DueTask, gap: Gap, now: Date, calendar?: WorkCalendar): TaskFires | null {
  const { id, anchorAt, nextRunAt, graceSeconds } = task;
  const schedule = readSchedule(task.schedule);
  if (!schedule || !nextRunAt) return null;
  return { taskId: id, ...planFires({ schedule, anchorAt, nextRunAt, graceSeconds, calendar }, gap, now) };
}

/** Writes one record for each fire and moves each task past them, in one statement. */
export async function recordFires(tx: LockedTx, plans: TaskFires[], now: Date): Promise<void> {
  const records = plans.flatMap(({ taskId, fire, missed }) => [
    ...missed.map(({ at, reason }, index) => {
      // An alert needs only the last record of a gap, so the others are spared its review.
      const reviewed = index < missed.length - 1;
      return { id: uuid(), task_id: taskId, at, status: "skipped_missed", reason, reviewed };
    }),
    ...(fire ? [{ id: uuid(), task_id: taskId, at: fire, status: "claimed" }] : []),
  ]);
  if (records.length === 0) return;
  const moves = plans.map(({ taskId, nextRunAt }) => ({ id: taskId, next_run_at: nextRunAt }));

  const ended = await tx.$queryRaw<ReportedRun[]>`
    WITH recorded AS (
      INSERT INTO runs (id, workspace_id, owner_id, task_id, task_name, conversation_id, trigger, type, status, reason,
                        scheduled_for, finished_at, reviewed)
      SELECT fire.id, task.workspace_id, task.owner_id, task.id, task.name,
             CASE WHEN fire.status = 'claimed' THEN task.conversation_id END, 'scheduled', task.type, fire.status,
             fire.reason, fire.at, CASE WHEN fire.status <> 'claimed' THEN ${now}::timestamptz END,
             coalesce(fire.reviewed, false)
      FROM json_to_recordset(${JSON.stringify(records)}::json)
        AS fire(id uuid, task_id uuid, at timestamptz, status run_status, reason jsonb, reviewed boolean)
      JOIN tasks task ON task.id = fire.task_id
      -- A due time can come round again after a schedule is changed on a server whose clock is behind.
      ON CONFLICT (task_id, scheduled_for) WHERE trigger = 'scheduled' DO NOTHING
      RETURNING ${REPORTED_COLUMNS}
    ), superseded AS (
      -- This sees the table as it was before the insert, so only older fires are replaced.
      UPDATE runs SET status = 'skipped_busy', reason = ${JSON.stringify(SUPERSEDED)}::jsonb, finished_at = ${now},
                      next_retry_at = NULL
      WHERE task_id IN (SELECT "taskId" FROM recorded WHERE status = 'claimed')
        AND finished_at IS NULL AND status = 'claimed' AND trigger = 'scheduled'
      RETURNING ${REPORTED_COLUMNS}
    ), moved AS (
      UPDATE tasks SET next_run_at = move.next_run_at,
                       status = CASE WHEN move.next_run_at IS NULL THEN 'completed' ELSE status END
      FROM json_to_recordset(${JSON.stringify(moves)}::json) AS move(id uuid, next_run_at timestamptz)
      WHERE tasks.id = move.id
    )
    SELECT * FROM recorded WHERE status <> 'claimed' UNION ALL SELECT * FROM superseded`;
  reportEnded(tx, ended);
}

/** Accounts for one task's fires up to now, before a change that would lose them. */
export async function settleFires(tx: LockedTx, task: DueTask, gap: Gap, now: Date): Promise<void> {
  const fires = firesOf(task, gap, now, await calendarFor(tx, task));
  if (fires) await recordFires(tx, [fires], now);
}
