import type { WorkCalendar } from "@/features/schedules/schema";
import { calendarsFor } from "@/features/schedules/server/work-calendars";
import { type FirePlan, OUTAGE } from "@/features/tasks/rules";
import { type DueTask, firesOf, recordFires, type TaskFires } from "@/features/tasks/server/fires";
import type { Reason } from "@/i18n/reasons";
import { HALVES, type Half, withHalfOfQueue, withQueue } from "@/ledger/lock";
import { postTexts, type TextFire } from "@/ledger/post-texts";
import { announceAfterCommit } from "@/server/changes";
import type { Transaction } from "@/server/database/client";
import { log } from "@/server/log";
import { type Candidate, findDue } from "./due-tasks";

/** Few, since only a batch that is full shows that there is a crowd to share out. */
const TASKS_AT_FIRST = 200;
const TASKS_PER_BATCH = 1000;
/** How long a crowd of texts keeps a driver from starting queued runs. */
const MOMENT_MS = 200;
const RECORDS_PER_BATCH = 5000;
const UNREADABLE: Reason = { code: "unreadable" };

/** What one batch came to. */
type Claimed = { hasPosted: boolean; mayBeMore: boolean };

/** Gives every fire that is due its one record. Any number of servers may call this at once, any number of times. */
export async function claimDue(now: Date, clock = (): Date => now): Promise<void> {
  const looks = [now];
  while ((await claimBatch(looks, clock)).mayBeMore);
}

/**
 * Claims one batch, or a moment's worth of a crowd of texts. `looks` holds the times of this crowd's earlier batches,
 * and gains this one's. A fire's grace is judged by the first look that found it due, so its place in a crowd has no bearing.
 */
export async function claimBatch(looks: Date[], clock: () => Date): Promise<Claimed> {
  const isCrowd = looks.length > 0;
  const halves = isCrowd ? await Promise.all(HALVES.map((half) => postHalf(half, looks, clock))) : [];
  if (isCrowd && halves.every(({ mayBeMore }) => mayBeMore)) return { hasPosted: true, mayBeMore: true };

  return withQueue(async (tx) => {
    const batch = await lookAt(tx, looks, clock(), isCrowd ? TASKS_PER_BATCH : TASKS_AT_FIRST);
    for (const [judgedAt, fires] of batch.plans) await recordFires(tx, fires, judgedAt);
    await postTexts(tx, batch.texts, batch.now);
    if (batch.unreadable.length > 0) await pauseUnreadable(tx, batch.unreadable);
    return {
      hasPosted: batch.texts.length > 0 || halves.some(({ hasPosted }) => hasPosted),
      mayBeMore: batch.mayBeMore,
    };
  });
}

/** Posts the due texts of half the tasks, for a moment. `mayBeMore` is false once they end, or anything else is due. */
async function postHalf(half: Half, looks: Date[], clock: () => Date): Promise<Claimed> {
  const began = performance.now();
  const claimed = { hasPosted: false, mayBeMore: true };
  while (claimed.mayBeMore && performance.now() - began < MOMENT_MS) {
    await withHalfOfQueue(half, async (tx) => {
      const { texts, plans, unreadable, now, mayBeMore } = await lookAt(tx, looks, clock(), TASKS_PER_BATCH, half);
      await postTexts(tx, texts, now);
      claimed.hasPosted ||= texts.length > 0;
      claimed.mayBeMore = mayBeMore && plans.size + unreadable.length === 0;
    });
  }
  return claimed;
}

type Look = Batch & { now: Date; mayBeMore: boolean };

async function lookAt(tx: Transaction, looks: Date[], now: Date, size: number, half?: Half): Promise<Look> {
  looks.push(now);
  const due = await findDue(tx, now, size, half);
  const taken = new Map<string, number>();
  for (const { workspaceId } of due) taken.set(workspaceId, (taken.get(workspaceId) ?? 0) + 1);
  for (const workspaceId of taken.keys()) announceAfterCommit(tx, workspaceId);
  const isFull = due.length === size || due.some(({ workspaceId, share }) => taken.get(workspaceId) === share);
  // Keys are checked by cached plans, and one made while a table was small would read all of it for each new row.
  if (isFull) await tx.$executeRaw`DISCARD PLANS`;
  const batch = planBatch(due, looks, await calendarsFor(tx, due));
  return { ...batch, now, mayBeMore: batch.isCutShort || isFull };
}

type Batch = { plans: Map<Date, TaskFires[]>; texts: TextFire[]; unreadable: string[]; isCutShort: boolean };

function planBatch(due: Candidate[], looks: Date[], calendars: Map<string, WorkCalendar>): Batch {
  const batch: Batch = { plans: new Map(), texts: [], unreadable: [], isCutShort: false };
  // A crowd shares a few schedules, so each is worked out once.
  const known = new Map<string, FirePlan | null>();
  let records = 0;
  for (const task of due) {
    if (records >= RECORDS_PER_BATCH) return { ...batch, isCutShort: true };
    const judgedAt = looks.find((look) => look >= task.nextRunAt) ?? task.nextRunAt;
    const calendar = calendars.get(task.workspaceId);
    const timing = timingOf(task, calendar);
    if (!known.has(timing)) known.set(timing, tryFiresOf(task, judgedAt, calendar));
    const plan = known.get(timing);
    records += 1 + (plan?.missed.length ?? 0);

    if (!plan) batch.unreadable.push(task.id);
    else if (task.isLoneText && plan.fire && plan.missed.length === 0)
      batch.texts.push({ taskId: task.id, dueAt: plan.fire, nextRunAt: plan.nextRunAt });
    else {
      if (!batch.plans.has(judgedAt)) batch.plans.set(judgedAt, []);
      batch.plans.get(judgedAt)?.push({ ...plan, taskId: task.id });
    }
  }
  return batch;
}

/** All that a task's fires depend on. Only an interval counts from its anchor. */
function timingOf(
  { schedule, nextRunAt, graceSeconds, anchorAt, workspaceId }: Candidate,
  calendar?: WorkCalendar,
): string {
  const isInterval = (schedule as { kind?: string } | null)?.kind === "interval";
  return JSON.stringify([schedule, +nextRunAt, graceSeconds, isInterval && +anchorAt, calendar && workspaceId]);
}

/** Whatever is wrong with one stored task, the others must still fire. */
function tryFiresOf(task: DueTask, now: Date, calendar?: WorkCalendar): FirePlan | null {
  try {
    return firesOf(task, OUTAGE, now, calendar);
  } catch (err) {
    log.error({ err, taskId: task.id }, "Could not work out a task's fires");
    return null;
  }
}

async function pauseUnreadable(tx: Transaction, taskIds: string[]): Promise<void> {
  log.error({ taskIds }, "Paused tasks whose stored schedule can't be read");
  await tx.task.updateMany({
    where: { id: { in: taskIds } },
    data: { status: "paused", statusReason: UNREADABLE, version: { increment: 1 } },
  });
}
