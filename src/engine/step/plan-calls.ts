import { v7 as uuid } from "uuid";
import { checkInput } from "@/agent/read-call";
import type { ToolCall, ToolResult } from "@/agent/tool";
import type { Seat } from "@/features/plans/gate";
import { makeMove, type PlanTool } from "@/features/plans/moves";
import { isOpen, type Plan } from "@/features/plans/plan";
import type { Write } from "@/features/plans/schema";
import { commitPlans } from "@/features/plans/server/commit";
import { planStore } from "@/features/plans/server/parts";
import { privateDataOfPlans } from "@/features/plans/server/private-plans";
import { closeRequests, recordRequest } from "@/features/plans/server/requests";
import type { LockedTx } from "@/ledger/lock";
import { hold } from "@/lib/private-data";
import { db, type Transaction } from "@/server/database/client";
import { beginsSubtask, laterCalls } from "./journal";
import type { Outcome } from "./outcome";
import { loadSeat } from "./plan-seat";
import type { StepContext } from "./step-context";

const EARLIER_PLANS = 30;

type PlanCall = { seat: Seat; tool: PlanTool; call: ToolCall; index: number };

/** The call is made inside its step's own commit, so a kill can neither lose it nor repeat it. */
export async function callPlanTool(
  { steps, clock, conversation, privateData }: StepContext,
  { seat: seen, tool, call, index }: PlanCall,
  finished: (result: ToolResult) => Outcome,
): Promise<Outcome> {
  const checked = await checkInput(tool, call);
  if (!("input" in checked)) return finished(checked);

  if (tool.readsHistory) hold(privateData, await privateDataOfPlans(db(), conversation));

  async function settle(tx: LockedTx): Promise<Outcome> {
    const seat = await loadSeat(tx, seen);
    const query = { conversationId: seat.conversationId, limit: EARLIER_PLANS };
    const earlier = tool.readsHistory ? (await planStore.find(tx, query)).filter((plan) => !isOpen(plan)) : [];
    const table = { ...seat, earlier, laterCalls: laterCalls(steps, index), newId: uuid() };
    const { save = [], ...result } = makeMove(tool, table, (checked as { input: unknown }).input);
    await commitPlans(tx, save, seat.runId, clock());
    if (!seat.isTask) await updateRequests(tx, seat, save);

    // Or a model that keeps making plans would never meet its turn cap.
    const allowances = 1 + Math.max(seat.settings.maxSubtasks, seat.plan?.subtasks.length ?? 0);
    if (steps.filter(beginsSubtask).length >= allowances) result.beginsSubtask = false;
    return finished(result);
  }
  return { next: "continue", settle };
}

/** A new plan meets the conversation's request. A draft that the model drops at once was never the asker's to refuse. */
async function updateRequests(
  tx: Transaction,
  { runId, conversationId, mustPlan }: Seat,
  saved: Plan[],
): Promise<void> {
  const plan = saved.at(-1);
  if (plan && mustPlan) await closeRequests(tx, conversationId);
  if (plan?.state === "abandoned" && !plan.approved && plan.draftedIn === runId)
    await recordRequest(tx, { runId, conversationId, needsApproval: true });
}

/** Notes on the plan that carrying it out took this writing tool. */
export function notingWrite({ seat, clock }: StepContext, write: Write, outcome: Outcome): Outcome {
  const lacksIt = (plan: Plan | null): plan is Plan =>
    plan !== null &&
    isOpen(plan) &&
    !plan.writes.some(({ tool, scope }) => tool === write.tool && scope === write.scope);
  if (!seat || !lacksIt(seat.plan)) return outcome;
  return {
    ...outcome,
    async settle(tx) {
      const { plan, runId } = await loadSeat(tx, seat);
      if (lacksIt(plan)) await commitPlans(tx, [{ ...plan, writes: [...plan.writes, write] }], runId, clock());
      return undefined;
    },
  };
}
