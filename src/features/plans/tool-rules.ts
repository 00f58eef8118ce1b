import type { z } from "zod";
import { gateRefusal, PLAN_FIRST, type PlanContext } from "./gate";
import { isOpen, type Plan } from "./plan";
import { type Drafting, Refusal } from "./rules";

/** All that a plan tool may look at. */
type PlanToolContext = PlanContext & {
  /** Archived plans, newest first, for a tool that `readsHistory`. */
  earlier: Plan[];
  /** The names of the calls that follow in the same model turn. */
  laterCalls: string[];
  /** For a plan that the call makes. */
  newId: string;
};

/** What a call tells the model, and the plans that it changed. */
type PlanToolResult = { text: string; save?: Plan[]; beginsSubtask?: boolean };

export type PlanTool<Input = unknown> = {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  readsHistory?: boolean;
  /** Throws a `Refusal` if the rules don't allow it. */
  apply(context: PlanToolContext, input: Input): PlanToolResult;
};

export const definePlanTool = <Input>(tool: PlanTool<Input>): PlanTool => tool as PlanTool;

export function applyPlanTool(
  tool: PlanTool,
  context: PlanToolContext,
  input: unknown,
): PlanToolResult & { isError: boolean } {
  try {
    if (context.mustPlan && tool.name !== "create_plan") throw new Refusal(PLAN_FIRST);
    return { ...tool.apply(context, input), isError: false };
  } catch (error) {
    if (error instanceof Refusal) return { text: error.message, isError: true };
    throw error;
  }
}

/** The current plan, which a run that changes it then holds, unless another does. */
export function currentPlan({ plan, isHeldElsewhere, runId }: PlanToolContext): Plan {
  if (!plan || !isOpen(plan)) throw new Refusal("There is no current plan.");
  return isHeldElsewhere ? plan : { ...plan, runId };
}

export function approvedPlan(context: PlanToolContext): Plan {
  const plan = currentPlan(context);
  const refusal = gateRefusal(context, context.laterCalls);
  if (refusal) throw new Refusal(refusal);
  return plan;
}

export function cancellablePlan(context: PlanToolContext): Plan {
  const plan = currentPlan(context);
  if (plan.askerId !== context.ownerId && !context.isAdmin)
    throw new Refusal("Only the person who asked for this plan, or an admin, can cancel it.");
  return { ...plan, runId: context.plan?.runId ?? null };
}

export function draftingOf({ runId, needsApproval }: PlanToolContext): Drafting {
  return { draftedIn: runId, approved: !needsApproval };
}

/** Whose a plan is that takes the current one's place. A rewrite for a waiting run stays that run's. */
export function ownershipOf(context: PlanToolContext): Pick<Plan, "runId" | "askerId"> {
  const { plan, runId, askerId, mustPlan, mayReplace, settings } = context;
  if (plan?.state === "done" && !settings.auto) throw new Refusal("The plan is done. Only the user can start another.");
  if (!mustPlan && plan && isOpen(plan)) return { runId: currentPlan(context).runId, askerId: plan.askerId };
  if (!mayReplace) throw new Refusal("Another plan is open in this conversation, and must end before one is made.");
  return { runId, askerId };
}

/** A new version would count as showing the plan, and a "yes" to the model's next question would then approve it. */
export function unchanged(plan: Plan): PlanToolResult {
  return { text: `The plan already says that, so nothing has changed. ${whatNext(plan)}` };
}

export function whatNext({ approved, subtasks }: Plan): string {
  if (!approved) return "It needs the user's approval before any work is done.";
  const index = subtasks.findIndex(isOpen);
  const next = subtasks[index];
  if (!next) return "No subtask is open. Call finish_plan.";
  return `Subtask ${index}, ${JSON.stringify(next.name)}, is ${next.state === "todo" ? "next" : "in progress"}.`;
}
