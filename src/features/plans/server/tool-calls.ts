import { v7 as uuid } from "uuid";
import type { PendingCall, StepContext } from "@/agent/extension";
import { beforeWriting, type CallOutcome, type CallResult } from "@/agent/outcome";
import { checkInput } from "@/agent/read-call";
import type { LockedTx } from "@/ledger/lock";
import { laterCalls, resetsLimits } from "@/ledger/read-steps";
import { hold } from "@/lib/private-data";
import { db, type Transaction } from "@/server/database/client";
import type { PlanContext } from "../gate";
import { isOpen, type Plan } from "../plan";
import type { Write } from "../schema";
import { applyPlanTool, type PlanTool } from "../tool-rules";
import { commitPlans } from "./commit";
import { planStore } from "./parts";
import { loadPlanContext } from "./plan-context";
import { privateDataOfPlans } from "./private-plans";
import { closeRequests, recordRequest } from "./requests";

const EARLIER_PLANS = 30;

export async function callPlanTool(
  { steps, clock, conversation, privateData }: StepContext,
  seen: PlanContext,
  tool: PlanTool,
  { index, call }: PendingCall,
): Promise<CallOutcome> {
  const checked = await checkInput(tool, call);
  if (!("input" in checked)) return { result: checked };
  const { input } = checked;

  if (tool.readsHistory) hold(privateData, await privateDataOfPlans(db(), conversation));

  async function callInTransaction(tx: LockedTx): Promise<CallResult> {
    const planning = await loadPlanContext(tx, seen);
    const query = { conversationId: planning.conversationId, limit: EARLIER_PLANS };
    const earlier = tool.readsHistory ? (await planStore.find(tx, query)).filter((plan) => !isOpen(plan)) : [];
    const context = { ...planning, earlier, laterCalls: laterCalls(steps, index), newId: uuid() };
    const { save = [], beginsSubtask, ...result } = applyPlanTool(tool, context, input);
    await commitPlans(tx, save, planning.runId, clock());
    if (!planning.isUnattended) await updateRequests(tx, planning, save);

    // Each subtask has the run's limits to itself, but a model that keeps making plans must still meet its turn cap.
    const allowances = 1 + Math.max(planning.settings.maxSubtasks, planning.plan?.subtasks.length ?? 0);
    return { result, resetsLimits: beginsSubtask && steps.filter(resetsLimits).length < allowances };
  }
  return { callInTransaction };
}

/** A new plan meets the conversation's request. A draft that the model drops at once was never the asker's to refuse. */
async function updateRequests(
  tx: Transaction,
  { runId, conversationId, mustPlan }: PlanContext,
  saved: Plan[],
): Promise<void> {
  const plan = saved.at(-1);
  if (plan && mustPlan) await closeRequests(tx, conversationId);
  if (plan?.state === "abandoned" && !plan.approved && plan.draftedIn === runId)
    await recordRequest(tx, { runId, conversationId, needsApproval: true });
}

/** Notes on the plan that carrying it out took this writing tool. */
export function recordWrite(
  { clock }: StepContext,
  planning: PlanContext,
  write: Write,
  outcome: CallOutcome,
): CallOutcome {
  const lacksIt = (plan: Plan | null): plan is Plan =>
    plan !== null &&
    isOpen(plan) &&
    !plan.writes.some(({ tool, scope }) => tool === write.tool && scope === write.scope);
  if (!lacksIt(planning.plan)) return outcome;
  return beforeWriting(outcome, async (tx) => {
    const { plan, runId } = await loadPlanContext(tx, planning);
    if (lacksIt(plan)) await commitPlans(tx, [{ ...plan, writes: [...plan.writes, write] }], runId, clock());
    return undefined;
  });
}
