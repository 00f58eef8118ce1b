import type { Task } from "@/generated/prisma/client";
import { enqueueNow } from "@/ledger/enqueue";
import { changeQueue, type LockedTx } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import { announceChange } from "@/server/changes";
import { type Database, db } from "@/server/database/client";
import { type OnMade, once } from "@/server/idempotency";
import { spend } from "@/server/rate-limit";
import { settings } from "@/server/settings";
import { hashToken } from "@/server/tokens";
import { ownerMayRun } from "./owner-may-run";
import { checkTarget } from "./target";

type TriggerCall = { token: string; body: string; idempotencyKey: string | null };
type Started = { runId: string };

/** The caller is no member: the token is all that they have, and the run's id all that they learn. */
export async function runFromUrl(call: TriggerCall, now = new Date()): Promise<{ result: Started; isRepeat: boolean }> {
  const { id: taskId, workspaceId } = await taskAt(db(), call.token);
  const limit = settings().CARILLON_MAX_TRIGGERS_PER_MINUTE;
  const { allowed, waitSeconds } = await spend("triggers", limit, call.token);
  if (!allowed)
    throw new AppError("rate_limited", "errors.api.tooManyTriggers", { values: { limit, seconds: waitSeconds } });

  const answer = await once(
    { key: call.idempotencyKey, workspaceId, holder: taskId, request: call.body },
    (onMade) => changeQueue((tx) => queueTriggered(tx, call, now, onMade)),
    async ({ id }) => ({ runId: id }),
    now,
  );
  announceChange(workspaceId);
  return answer;
}

async function taskAt(tx: Database, token: string): Promise<Task> {
  const url = await tx.triggerUrl.findUnique({ where: { tokenHash: hashToken(token) }, include: { task: true } });
  if (!url || url.task.status === "deleted") throw new AppError("not_found", "errors.api.noSuchTrigger");
  return url.task;
}

async function queueTriggered(tx: LockedTx, call: TriggerCall, now: Date, onMade?: OnMade): Promise<Started> {
  // Again, since the URL may have been revoked while this waited for the lock.
  const task = await taskAt(tx, call.token);
  const { id: taskId, type } = task;
  // Unlike Run now, since a pause is how admins and budgets stop a task from running unattended.
  if (task.status === "paused") throw new AppError("conflict", "errors.api.taskPaused");
  if (!(await ownerMayRun(tx, task))) throw new AppError("conflict", "errors.api.ownerMayNotRun");
  await checkTarget(tx, task);

  // A text task has no agent to read the body.
  const payload = type === "agent" && call.body.trim() !== "" ? call.body : null;
  const run = await enqueueNow(tx, { taskId, origin: "url", whenBusy: "retry", payload }, now);
  await tx.triggerUrl.update({ where: { taskId }, data: { lastUsedAt: now } });
  await onMade?.(tx, run);
  return { runId: run.id };
}
