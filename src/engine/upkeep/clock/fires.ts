import { nextFire, readSchedule, runsLeft } from "@/features/schedules/rules";
import type { Schedule, WorkCalendar } from "@/features/schedules/schema";
import { calendarsFor } from "@/features/schedules/server/work-calendars";
import type { LockedTx } from "@/ledger/lock";
import { dropUnstartedFires, redateRuns } from "@/ledger/rewind";
import type { Transaction } from "@/server/database/client";
import { keepsEarlyFires } from "./rules";

type RewoundTask = {
  id: string;
  workspaceId: string;
  schedule: unknown;
  anchorAt: Date;
  nextRunAt: Date | null;
  startedCount: number;
  /** The due times, still to come, of the fires that it has run. */
  ranEarly: number[];
};

/** Sets every task's next fire by a clock that has gone back. */
export async function rewindFires(tx: LockedTx, now: Date, aheadMs: number): Promise<void> {
  const unjudged = await dropUnstartedFires(tx, now);
  // Or the next success would be told as a recovery from what never happened.
  await tx.incident.deleteMany({ where: { kind: "skip", openedAt: { gt: now } } });
  const tasks = await findTasks(tx, [...unjudged.keys()], now);
  const calendars = await calendarsFor(tx, tasks);
  const moves: { id: string; at: Date }[] = [];
  const keptTaskIds: string[] = [];
  // A crowd shares a few schedules, so each is worked out once.
  const known = new Map<string, { isKept: boolean; at: Date | null }>();

  for (const task of tasks) {
    const schedule = readSchedule(task.schedule);
    if (!schedule) continue;
    const from = Math.min(+now + 1, +(task.nextRunAt ?? Infinity), unjudged.get(task.id) ?? Infinity);
    const calendar = calendars.get(task.workspaceId);
    const anchor = schedule.kind === "interval" && +task.anchorAt;
    const key = JSON.stringify([schedule, from, anchor, calendar && task.workspaceId, task.ranEarly]);
    const plan = known.get(key) ?? planFrom(from, schedule, task, now, calendar);
    known.set(key, plan);
    if (plan.isKept) keptTaskIds.push(task.id);
    if (plan.at && runsLeft(schedule, task.startedCount) !== 0) moves.push({ id: task.id, at: plan.at });
  }

  await tx.$executeRaw`
    UPDATE tasks SET next_run_at = move.at, status = CASE WHEN status = 'completed' THEN 'active' ELSE status END
    FROM json_to_recordset(${JSON.stringify(moves)}::json) AS move(id uuid, at timestamptz)
    WHERE tasks.id = move.id AND next_run_at IS DISTINCT FROM move.at`;
  await redateRuns(tx, keptTaskIds, now, aheadMs);
}

function planFrom(
  from: number,
  schedule: Schedule,
  { anchorAt, ranEarly }: RewoundTask,
  now: Date,
  calendar?: WorkCalendar,
): { isKept: boolean; at: Date | null } {
  const isKept = ranEarly.length > 0 && keepsEarlyFires(schedule, (ranEarly.at(-1) ?? 0) - +now);
  const anchor = anchorAt > now ? now : anchorAt;
  const done = new Set(isKept ? ranEarly : []);
  let at = nextFire(schedule, new Date(from - 1), anchor, calendar);
  while (at && done.has(+at)) at = nextFire(schedule, at, anchor, calendar);
  return { isKept, at };
}

/** A completed task is among them only if the later clock used up one of its fires. */
function findTasks(tx: Transaction, unjudgedIds: string[], now: Date): Promise<RewoundTask[]> {
  return tx.$queryRaw`
    SELECT id, workspace_id AS "workspaceId", schedule, anchor_at AS "anchorAt", next_run_at AS "nextRunAt",
           started_count AS "startedCount", coalesce(early.times, '[]') AS "ranEarly"
    FROM tasks CROSS JOIN LATERAL (
      SELECT json_agg((extract(epoch FROM scheduled_for) * 1000)::bigint ORDER BY scheduled_for) AS times FROM runs
      WHERE task_id = tasks.id AND origin = 'scheduled' AND scheduled_for > ${now}
    ) early
    WHERE status IN ('active', 'paused')
      OR status = 'completed' AND (early.times IS NOT NULL OR id = ANY(${unjudgedIds}::uuid[]))`;
}
