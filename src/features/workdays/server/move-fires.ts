import { raiseAlerts } from "@/features/alerts/server/raise";
import { nextFire, readSchedule } from "@/features/schedules/rules";
import type { WorkCalendar } from "@/features/schedules/schema";
import { OUTAGE, STILL_PAUSED } from "@/features/tasks/rules";
import { type DueTask, firesOf, recordFires } from "@/features/tasks/server/fires";
import type { Reason } from "@/i18n/reasons";
import type { LockedTx } from "@/ledger/lock";
import { type Database, db } from "@/server/database/client";
import { pacer } from "@/server/slices";
import type { Moves } from "../schema";

const TASKS_SETTLED_AT_ONCE = 200;
const NO_WORKING_DAY: Reason = { code: "noWorkingDay" };

type Follower = DueTask & { isPaused: boolean };
type Move = { id: string; at: Date | null };

function followersIn(tx: Database, workspaceId: string): Promise<Follower[]> {
  return tx.$queryRaw`
    SELECT id, workspace_id AS "workspaceId", schedule, anchor_at AS "anchorAt", next_run_at AS "nextRunAt",
           grace_seconds AS "graceSeconds", status = 'paused' AS "isPaused"
    FROM tasks
    WHERE workspace_id = ${workspaceId}::uuid AND status IN ('active', 'paused') AND schedule ->> 'workdays' IS NOT NULL`;
}

/** What fell due before the change is accounted for by the calendar that then applied. */
async function settle(tx: LockedTx, tasks: Follower[], calendar: WorkCalendar, now: Date): Promise<void> {
  const due = tasks.filter(({ nextRunAt }) => nextRunAt && nextRunAt <= now);
  for (let start = 0; start < due.length; start += TASKS_SETTLED_AT_ONCE) {
    const batch = due.slice(start, start + TASKS_SETTLED_AT_ONCE);
    const plans = batch.flatMap((task) => firesOf(task, task.isPaused ? STILL_PAUSED : OUTAGE, now, calendar) ?? []);
    await recordFires(tx, plans, now);
  }
}

/** Each schedule's next fire under a new calendar, as of `at`. */
export type Foreseen = { at: Date; fires: Map<string, Date | null | undefined> };

/** Most of the work of `moveFires`, for before the queue's lock is taken. */
export async function foreseeFires(workspaceId: string, calendar: WorkCalendar, now: Date): Promise<Foreseen> {
  const foreseen: Foreseen = { at: now, fires: new Map() };
  await nextFiresOf(await followersIn(db(), workspaceId), calendar, now, foreseen.fires);
  return foreseen;
}

/** Without those that have come since. */
function stillAhead({ at, fires }: Foreseen, now: Date): Foreseen["fires"] {
  return new Map(at > now ? [] : [...fires].filter(([, next]) => !next || next > now));
}

/** Unreadable tasks are left for the engine to find. A crowd shares a few schedules, so each is worked out once. */
async function nextFiresOf(
  tasks: Follower[],
  calendar: WorkCalendar,
  now: Date,
  known: Foreseen["fires"],
): Promise<Move[]> {
  const moves: Move[] = [];
  const pace = pacer();
  for (const { id, schedule: stored, anchorAt } of tasks) {
    const key = JSON.stringify([stored, (stored as { kind?: string }).kind === "interval" && +anchorAt]);
    if (!known.has(key)) {
      const schedule = readSchedule(stored);
      known.set(key, schedule ? nextFire(schedule, now, anchorAt, calendar) : undefined);
    }
    const at = known.get(key);
    if (at !== undefined) moves.push({ id, at });
    await pace();
  }
  return moves;
}

/** Moves the tasks that follow a workspace's calendar to their next fires under a new one. */
export async function moveFires(
  tx: LockedTx,
  workspaceId: string,
  { before, after, foreseen }: { before: WorkCalendar; after: WorkCalendar; foreseen: Foreseen },
  now: Date,
): Promise<Moves> {
  const tasks = await followersIn(tx, workspaceId);
  await settle(tx, tasks, before, now);
  const moves = await nextFiresOf(tasks, after, now, stillAhead(foreseen, now));
  const owners = await tx.$queryRaw<(Moves & { userId: string })[]>`
    WITH changed AS (
      UPDATE tasks SET
        next_run_at = move.at,
        status = CASE WHEN move.at IS NULL THEN 'paused' ELSE tasks.status END,
        status_reason = CASE WHEN move.at IS NULL AND tasks.status = 'active' THEN ${JSON.stringify(NO_WORKING_DAY)}::jsonb
                             ELSE tasks.status_reason END,
        version = tasks.version + (move.at IS NULL)::int
      FROM json_to_recordset(${JSON.stringify(moves)}::json) AS move(id uuid, at timestamptz)
      JOIN tasks was USING (id)
      WHERE tasks.id = move.id AND tasks.status IN ('active', 'paused') AND tasks.next_run_at IS DISTINCT FROM move.at
      RETURNING tasks.owner_id, move.at, was.status = 'active' AS was_active
    )
    SELECT owner_id AS "userId", count(at)::int AS moved, (count(*) - count(at))::int AS paused
    FROM changed WHERE was_active GROUP BY owner_id`;

  const total: Moves = { moved: 0, paused: 0 };
  for (const { userId, moved, paused } of owners) {
    total.moved += moved;
    total.paused += paused;
    const reason: Reason = { code: "tasksWithoutWorkingDay", values: { count: paused } };
    if (paused > 0) await raiseAlerts(tx, [{ workspaceId, userId, reason }], now);
  }
  return total;
}
