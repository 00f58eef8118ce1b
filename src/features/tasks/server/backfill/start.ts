import { v7 as uuid } from "uuid";
import type { Actor } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { loadTask } from "@/access/tasks";
import { lockedActor } from "@/access/workspace-lock";
import { resolvePeriod } from "@/features/runs/period";
import type { Task } from "@/generated/prisma/client";
import { changeQueue, type LockedTx } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import { DAY } from "@/lib/time/wall-time";
import { type Database, db } from "@/server/database/client";
import { MAX_BACKFILL_YEARS, MAX_BACKFILLS_KEPT, MAX_FILED_BY_BACKFILL } from "../../options";
import type { Span } from "../../past-fires";
import type { BackfillPlan, BackfillRequest } from "../../rerun-schema";
import { STILL_PAUSED } from "../../rules";
import { authorizeOwner, refuseHeartbeat } from "../actions";
import { settleFires } from "../fires";
import { costOfPass } from "../forecast";
import { checkTarget } from "../target";
import { zoneOfTask } from "../zone";
import { findFires } from "./fires";

const MAX_OPEN_PER_TASK = 5;

/** The fires are worked out without the queue's lock, which is taken only to store them. */
export async function backfillTask(caller: Caller, request: BackfillRequest): Promise<BackfillPlan> {
  const now = caller.clock();
  const task = await loadOwnTask(db(), caller, request.id);
  const timezone = await zoneOfTask(db(), task);
  const known = await backfillIds(db(), task.id);
  const span = spanOf(request, timezone, now);
  const { missing, covered, wroteOutside } = await findFires(task, span, now);
  await refuseRemovedFires(task.id, span, timezone);
  const dueTimes = missing.map((dueAt) => new Date(dueAt).toISOString());

  let backfillId: string | null = null;
  if (!request.dryRun && dueTimes.length > 0) {
    backfillId = await changeQueue(async (tx) => {
      const current = await loadOwnTask(tx, await lockedActor(tx, caller), task.id);
      if (current.version !== task.version || (await backfillIds(tx, task.id)) !== known) return null;
      await recordAudit(tx, caller, "task.backfilled", [task]);
      return insertBackfill(tx, current, dueTimes, request, now);
    });
    // Another request or an edit came first.
    if (!backfillId) return backfillTask(caller, request);
  }

  const { tokensPerRun, costUsdPerRun } = await costOfPass(task);
  const inAll = (each: number | null): number | null => each && each * dueTimes.length;
  const cost = { tokens: inAll(tokensPerRun), costUsd: inAll(costUsdPerRun) };
  return { dueTimes, backfillId, timezone, covered, wroteOutside, ...cost };
}

async function loadOwnTask(tx: Database, actor: Actor, id: string): Promise<Task> {
  const task = await loadTask(tx, actor, id);
  authorizeOwner(actor, "task:run", task);
  refuseHeartbeat(task);
  return task;
}

function spanOf(request: BackfillRequest, zone: string, now: Date): Span {
  const { start = now, end = now } = resolvePeriod(request, zone);
  if (+now - +start > MAX_BACKFILL_YEARS * 366 * DAY)
    throw new AppError("invalid", "tasks.errors.backfillTooOld", {
      field: "from",
      values: { years: MAX_BACKFILL_YEARS },
    });
  return { start: +start, end: Math.min(+end, +now) };
}

/** Asked once the records are read, since retention may have been removing them meanwhile. */
async function refuseRemovedFires(id: string, { start }: Span, timeZone: string): Promise<void> {
  const { firesRemovedUntil: until } = await db().task.findUniqueOrThrow({ where: { id } });
  if (!until || start > +until) return;
  const values = { date: until.toLocaleDateString("sv", { timeZone }) };
  throw new AppError("invalid", "tasks.errors.backfillRemoved", { field: "from", values });
}

async function backfillIds(tx: Database, taskId: string): Promise<string> {
  const backfills = await tx.backfill.findMany({ where: { taskId }, select: { id: true }, orderBy: { id: "asc" } });
  return backfills.map(({ id }) => id).join();
}

async function insertBackfill(
  tx: LockedTx,
  task: Task,
  dueTimes: string[],
  { deliver = true }: BackfillRequest,
  now: Date,
): Promise<string> {
  const taskId = task.id;
  await checkTarget(tx, task);
  if ((await tx.backfill.count({ where: { taskId, finishedAt: null } })) >= MAX_OPEN_PER_TASK)
    throw new AppError("conflict", "tasks.errors.backfillsOpen", { values: { limit: MAX_OPEN_PER_TASK } });
  // Or a resume could run the latest fire of the pause a second time.
  if (task.status === "paused") await settleFires(tx, task, STILL_PAUSED, now);

  const id = uuid();
  await tx.$executeRaw`
    WITH forgotten AS (
      DELETE FROM backfills WHERE id IN (
        SELECT id FROM backfills WHERE task_id = ${taskId}::uuid AND finished_at IS NOT NULL
        ORDER BY id DESC OFFSET ${MAX_BACKFILLS_KEPT}
      )
    )
    INSERT INTO backfills (id, task_id, due_times, first_due_at, last_due_at, total, is_muted, skips_inbox, resume_at,
                           created_at)
    VALUES (${id}::uuid, ${taskId}::uuid, ${`{${dueTimes}}`}::text::timestamptz[], ${dueTimes[0]}::timestamptz,
            ${dueTimes.at(-1)}::timestamptz, ${dueTimes.length}, ${!deliver}, ${dueTimes.length > MAX_FILED_BY_BACKFILL},
            ${now}, ${now})`;
  return id;
}
