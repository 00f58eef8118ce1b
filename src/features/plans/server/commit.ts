import type { Actor } from "@/access/actor";
import { withdrawRequest } from "@/features/approvals/server/plan-approval";
import type { Conversation } from "@/generated/prisma/client";
import { cancelOpenRuns } from "@/ledger/cancel";
import type { LockedTx } from "@/ledger/lock";
import { isHeldByTask } from "../gate";
import { isOpen, type Plan } from "../plan";
import { findCurrentPlan, findPlanRun } from "./load";
import { planStore } from "./parts";
import { mayCancelOthers } from "./permissions";
import { cancelRequests } from "./requests";

/**
 * Saves changed plans, under the queue's lock. A run whose plan someone else archived is cancelled, and one that waits
 * on an older version asks again. `byRunId` is null when a person made the change.
 */
export async function commitPlans(tx: LockedTx, plans: Plan[], byRunId: string | null, now: Date): Promise<void> {
  for (const plan of plans) await planStore.save(tx, plan);

  const current = plans.find(isOpen);
  for (const { conversationId, runId, approved, askerId } of plans.filter((plan) => !isOpen(plan))) {
    const reason = { code: "planPutAway" } as const;
    if (runId && runId !== byRunId && runId !== current?.runId) await cancelOpenRuns(tx, { id: runId }, reason, now);
    if (byRunId) continue;
    // The gate was closed to this run, and must not open for want of a plan. A task's plan closes it to the asker alone,
    // and only until it is approved.
    const isTasks = runId !== null && (await tx.run.count({ where: { id: runId, taskId: { not: null } } })) > 0;
    if (isTasks && approved) continue;
    const ownerId = isTasks ? askerId : undefined;
    await cancelOpenRuns(tx, { conversationId, ownerId, status: "running", origin: "chat" }, reason, now);
  }
  if (current?.runId && !current.approved && current.runId !== byRunId) await withdrawRequest(tx, current.runId, now);
}

/**
 * For `/clear` and `/new`. It leaves what the actor may not cancel, and a plan that a task's run holds, since a chat
 * command never cuts that off.
 */
export async function archiveCurrentPlan(
  tx: LockedTx,
  actor: Actor,
  conversation: Conversation,
  now: Date,
): Promise<void> {
  const { id: conversationId } = conversation;
  const isAdmin = await mayCancelOthers(tx, actor, conversation);
  await cancelRequests(tx, { conversationId, askerId: isAdmin ? undefined : actor.userId }, now);
  const plan = await findCurrentPlan(tx, conversationId);
  if (plan && (isAdmin || plan.askerId === actor.userId) && !isHeldByTask(await findPlanRun(tx, plan)))
    await commitPlans(tx, [{ ...plan, state: "abandoned" }], null, now);
}
