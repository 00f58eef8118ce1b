import { nextFire, readSchedule, runsLeft } from "@/features/schedules/rules";
import type { Schedule } from "@/features/schedules/schema";
import { calendarsFor } from "@/features/schedules/server/work-calendars";
import type { WorkCalendar } from "@/features/schedules/work-calendar";
import { Prisma } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import type { LockedTx } from "@/ledger/lock";
import type { Transaction } from "@/server/database/client";
import { earlyFiresStand } from "./rules";
import { movedBack } from "./stamps";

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

const RAN_EARLY: Reason = { code: "ranEarly" };

/** Sets every task's next fire by a clock that has gone back. */
export async function rewindFires(tx: LockedTx, now: Date, aheadMs: number): Promise<void> {
  const unjudged = await dropEarlyVerdicts(tx, now);
  const tasks = await findTasks(tx, [...unjudged.keys()], now);
  const calendars = await calendarsFor(tx, tasks);
  const moves: { id: string; at: Date }[] = [];
  const standing: string[] = [];
  // A crowd shares a few schedules, so each is worked out once.
  const known = new Map<string, { stands: boolean; at: Date | null }>();

  for (const task of tasks) {
    const schedule = readSchedule(task.schedule);
    if (!schedule) continue;
    const from = Math.min(+now + 1, +(task.nextRunAt ?? Infinity), unjudged.get(task.id) ?? Infinity);
    const calendar = calendars.get(task.workspaceId);
    const anchor = schedule.kind === "interval" && +task.anchorAt;
    const key = JSON.stringify([schedule, from, anchor, calendar && task.workspaceId, task.ranEarly]);
    const plan = known.get(key) ?? planFrom(from, schedule, task, now, calendar);
    known.set(key, plan);
    if (plan.stands) standing.push(task.id);
    if (plan.at && runsLeft(schedule, task.startedCount) !== 0) moves.push({ id: task.id, at: plan.at });
  }

  await tx.$executeRaw`
    UPDATE tasks SET next_run_at = move.at, status = CASE WHEN status = 'completed' THEN 'active' ELSE status END
    FROM json_to_recordset(${JSON.stringify(moves)}::json) AS move(id uuid, at timestamptz)
    WHERE tasks.id = move.id AND next_run_at IS DISTINCT FROM move.at`;
  await redateRuns(tx, standing, now, aheadMs);
}

function planFrom(
  from: number,
  schedule: Schedule,
  { anchorAt, ranEarly }: RewoundTask,
  now: Date,
  calendar?: WorkCalendar,
): { stands: boolean; at: Date | null } {
  const stands = ranEarly.length > 0 && earlyFiresStand(schedule, (ranEarly.at(-1) ?? 0) - +now);
  const anchor = anchorAt > now ? now : anchorAt;
  const done = new Set(stands ? ranEarly : []);
  let at = nextFire(schedule, new Date(from - 1), anchor, calendar);
  while (at && done.has(+at)) at = nextFire(schedule, at, anchor, calendar);
  return { stands, at };
}

/**
 * Removes the records of fires that never started and were judged by the later clock, so that they are judged again.
 * Gives each task's earliest. Past fires from before a change of timing keep theirs, since nothing would write them anew.
 */
async function dropEarlyVerdicts(tx: Transaction, now: Date): Promise<Map<string, number>> {
  const dropped = await tx.$queryRaw<{ id: string; at: Date }[]>`
    WITH dropped AS (
      DELETE FROM runs USING tasks task
      WHERE task.id = runs.task_id AND trigger = 'scheduled' AND started_at IS NULL
        AND (scheduled_for > ${now} OR runs.status = 'skipped_missed' AND finished_at > ${now} AND task.anchor_at <= ${now})
      RETURNING task_id, scheduled_for
    )
    SELECT task_id AS id, min(scheduled_for) AS at FROM dropped GROUP BY task_id`;
  // Or the next success would be told as a recovery from what never happened.
  await tx.incident.deleteMany({ where: { kind: "skip", openedAt: { gt: now } } });
  return new Map(dropped.map(({ id, at }) => [id, +at]));
}

/** A completed task is among them only if the later clock used up one of its fires. */
function findTasks(tx: Transaction, unjudgedIds: string[], now: Date): Promise<RewoundTask[]> {
  return tx.$queryRaw`
    SELECT id, workspace_id AS "workspaceId", schedule, anchor_at AS "anchorAt", next_run_at AS "nextRunAt",
           started_count AS "startedCount", coalesce(early.times, '[]') AS "ranEarly"
    FROM tasks CROSS JOIN LATERAL (
      SELECT json_agg((extract(epoch FROM scheduled_for) * 1000)::bigint ORDER BY scheduled_for) AS times FROM runs
      WHERE task_id = tasks.id AND trigger = 'scheduled' AND scheduled_for > ${now}
    ) early
    WHERE status IN ('active', 'paused')
      OR status = 'completed' AND (early.times IS NOT NULL OR id = ANY(${unjudgedIds}::uuid[]))`;
}

/**
 * A fire that ran early and counts as done stays as it is. Any other becomes an extra run, which frees its due time,
 * and every other run moves back with the clock, or it would head its task's history until its date came.
 */
async function redateRuns(tx: Transaction, standingIds: string[], now: Date, aheadMs: number): Promise<void> {
  const isEarlyFire = Prisma.sql`trigger = 'scheduled' AND scheduled_for > ${now}`;
  const noted = Prisma.sql`coalesce(reason, ${JSON.stringify(RAN_EARLY)}::jsonb)`;
  const stands = Prisma.sql`${isEarlyFire} AND task_id = ANY(${standingIds}::uuid[])`;
  const back = (column: string): Prisma.Sql => movedBack(column, now, aheadMs);
  const dueAt = Prisma.sql`CASE WHEN scheduled_for > ${now} THEN ${back("scheduled_for")} ELSE scheduled_for END`;
  const inOrder = (column: string): Prisma.Sql =>
    Prisma.sql`CASE WHEN ${Prisma.raw(column)} IS NOT NULL THEN greatest(${dueAt}, ${back(column)}) END`;

  await tx.$executeRaw`UPDATE runs SET reason = ${noted} WHERE ${stands}`;
  await tx.$executeRaw`
    UPDATE runs SET trigger = CASE WHEN ${isEarlyFire} THEN 'manual' ELSE trigger END,
                    reason = CASE WHEN ${isEarlyFire} THEN ${noted} ELSE reason END,
                    scheduled_for = ${dueAt}, started_at = ${inOrder("started_at")}, finished_at = ${inOrder("finished_at")}
    WHERE greatest(scheduled_for, started_at) > ${now} AND NOT (${stands})`;
}
