import { type Actor, authorize } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { loadConversation } from "@/access/conversations";
import { grantPlanRequest } from "@/features/approvals/server/plan-approval";
import type { StartedRun } from "@/features/runs/schema";
import type { Conversation } from "@/generated/prisma/client";
import { translate } from "@/i18n/messages";
import { enqueueNow } from "@/ledger/enqueue";
import { changeQueue, type LockedTx } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import type { Transaction } from "@/server/database/client";
import { toPlanView } from "../changes";
import type { Plan } from "../plan";
import type { AbandonPlan, ApprovePlan, ChangedPlan } from "../schema";
import { commitPlans } from "./commit";
import { findCurrentPlan, holderOf } from "./load";
import { mayCancelOthers } from "./permissions";
import { closeRequests } from "./requests";

/** Approving a plan that is approved already carries it on, if no run is doing so. */
export function approvePlan(caller: Caller, input: ApprovePlan): Promise<StartedRun> {
  const now = caller.clock();
  return changeQueue(async (tx) => {
    const { plan } = await loadToChange(tx, caller, input);
    checkAsker(caller, plan);
    return { runId: await approve(tx, caller, plan, translate(caller.locale, "plans.said.approve"), now) };
  });
}

export function abandonPlan(caller: Caller, input: AbandonPlan): Promise<ChangedPlan> {
  const now = caller.clock();
  return changeQueue(async (tx) => {
    const { conversation, plan } = await loadToChange(tx, caller, input);
    if (plan.askerId !== caller.userId && !(await mayCancelOthers(tx, caller, conversation)))
      throw new AppError("forbidden", "plans.errors.mayNotCancel");
    const abandoned = await abandon(tx, plan, now);
    await noteCancellation(tx, caller, conversation.id, translate(caller.locale, "plans.said.cancel"), now);
    return { plan: toPlanView(abandoned) };
  });
}

/** Returns the run that carries the plan out. If that is a new one, `text` is its message. */
export async function approve(tx: LockedTx, actor: Actor, plan: Plan, text: string, now: Date): Promise<string> {
  const holder = await holderOf(tx, plan);
  if (holder && plan.approved) return holder.id;
  if (holder?.taskId) {
    await commitPlans(tx, [{ ...plan, approved: true }], null, now);
    await grantPlanRequest(tx, holder.id, now);
    return holder.id;
  }
  const place = { workspaceId: actor.workspaceId, ownerId: actor.userId, conversationId: plan.conversationId };
  const run = await enqueueNow(tx, { ...place, type: "agent", origin: "chat", whenBusy: "wait", input: text }, now);
  await commitPlans(tx, [{ ...plan, approved: true, runId: run.id }], null, now);
  await closeRequests(tx, plan.conversationId);
  return run.id;
}

export async function abandon(tx: LockedTx, plan: Plan, now: Date): Promise<Plan> {
  const abandoned: Plan = { ...plan, state: "abandoned" };
  await commitPlans(tx, [abandoned], null, now);
  return abandoned;
}

/** `text` joins the transcript, so that the model doesn't later take the plan as still wanted. */
export async function noteCancellation(
  tx: Transaction,
  { userId: authorId }: Actor,
  conversationId: string,
  text: string,
  now: Date,
): Promise<void> {
  await tx.message.create({ data: { conversationId, role: "user", text, authorId, createdAt: now } });
}

export async function loadToChange(
  tx: Transaction,
  actor: Actor,
  { id, version }: AbandonPlan,
): Promise<{ conversation: Conversation; plan: Plan }> {
  const conversation = await loadConversation(tx, actor, id);
  authorize(actor, "chat");
  const plan = await findCurrentPlan(tx, conversation.id);
  if (!plan) throw new AppError("conflict", "plans.errors.noCurrent");
  if (version !== undefined && version !== plan.version)
    throw new AppError("conflict", "plans.errors.otherVersion", {
      field: "version",
      values: { current: plan.version },
    });
  return { conversation, plan };
}

export function checkAsker({ userId }: Actor, { askerId }: Plan): void {
  if (userId !== askerId) throw new AppError("forbidden", "plans.errors.notAsker");
}
