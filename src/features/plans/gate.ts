import type { PlanPhase } from "@/features/agents/plan-settings";
import type { PlanSettings } from "@/features/agents/schema";
import { closedCount, isOpen, type Plan, type PlanRequest } from "./plan";
import { endsWithGoAhead, isGoAhead } from "./wording";

export type PlanningRun = {
  runId: string;
  ownerId: string;
  conversationId: string;
  settings: PlanSettings;
  /** A task's run has to do only with a plan of its own. */
  isUnattended: boolean;
  /** Someone typed `/plan`. */
  wasAskedToPlan: boolean;
  /** The run's prompt, without the prefix. */
  request: string;
  /** It has called `create_plan`, with success. */
  hasPlanned: boolean;
  /** Its owner may cancel other people's plans. */
  isAdmin: boolean;
};

/** What a run may know and do about plans, at one step. */
export type PlanContext = PlanningRun & {
  /** The conversation's newest plan. */
  latest: Plan | null;
  /** The current plan, or the one that this run has just ended. */
  plan: Plan | null;
  mustPlan: boolean;
  /** Who will approve a plan that is made afresh. */
  askerId: string;
  /** Whether a version that this run writes has to be approved. */
  needsApproval: boolean;
  /** Another run is to carry the plan out. */
  isHeldElsewhere: boolean;
  /** A plan of this run's own may take the place of `latest`. */
  mayReplace: boolean;
};

/** The run that an open plan names. It holds the plan until it ends. */
export type PlanRun = { hasTask: boolean; holds: boolean; isWaiting: boolean };

/** `planRun` is that of `latest`, unless it is `run` itself. `owed` is the conversation's open request for a plan. */
export function planContextOf(
  run: PlanningRun,
  latest: Plan | null,
  planRun: PlanRun | null,
  owed: PlanRequest | null,
): PlanContext {
  const { runId, ownerId, isUnattended, settings } = run;
  const plan = latest && concerns(run, latest, planRun) ? latest : null;
  const isUnderWay = plan?.approved === true && (plan.runId === runId || !isOpen(plan));
  const binding = isUnattended || (isUnderWay && isOpen(plan)) ? null : owed;
  const mustPlan = binding !== null || (run.wasAskedToPlan && !(isUnattended ? plan : run.hasPlanned));
  const askerId = binding?.askerId ?? ownerId;
  // A gate that is closed stays so under an agent that needs no approval.
  const wasBlocked = mustPlan ? binding?.needsApproval === true : plan !== null && !isUnderWay;
  const isInTheWay = plan !== null && isOpen(plan) && plan.askerId !== askerId && !run.isAdmin;
  return {
    ...{ ...run, latest, plan, mustPlan, askerId },
    needsApproval: settings.needUserConfirm || wasBlocked,
    isHeldElsewhere: plan !== null && planRun?.holds === true,
    mayReplace: isUnattended
      ? latest?.runId === runId || givesWayToTask(latest, planRun)
      : !isHeldByTask(planRun) && !isInTheWay,
  };
}

function concerns({ runId, isUnattended, ownerId }: PlanningRun, plan: Plan, planRun: PlanRun | null): boolean {
  if (!isOpen(plan)) return plan.endedIn === runId;
  if (isUnattended) return plan.runId === runId;
  // Chat goes on around a task's plan, but its asker may be asking for changes.
  return !planRun?.hasTask || (!plan.approved && plan.askerId === ownerId);
}

export const isHeldByTask = (planRun: PlanRun | null): boolean => planRun?.hasTask === true && planRun.holds;

/** Not if archiving it would cut off a run, or lift the gate from a chat. */
export function givesWayToTask(plan: Plan | null, planRun: PlanRun | null): boolean {
  return !plan || !isOpen(plan) || (planRun?.hasTask === true && !planRun.holds);
}

export function phaseOf({ plan, mustPlan, isHeldElsewhere, runId }: PlanContext): PlanPhase {
  if (mustPlan || !plan) return "noPlan";
  if (!isOpen(plan)) return "justFinished";
  if (!plan.approved || isHeldElsewhere) return "awaitingApproval";
  if (plan.runId !== runId) return "paused";
  if (!plan.subtasks.some(isOpen)) return "allClosed";
  if (plan.subtasks.some(({ state }) => state === "in_progress")) return "inProgress";
  return closedCount(plan.subtasks) > 0 ? "betweenSubtasks" : "notStarted";
}

/** Whether the request approves the plan that is about to be made. A reply to someone's plan never does. */
export function approvesInAdvance({ plan, mustPlan, hasPlanned, request, askerId, ownerId }: PlanContext): boolean {
  return (mustPlan || !plan) && askerId === ownerId && !hasPlanned && endsWithGoAhead(request);
}

export const PLAN_FIRST =
  'The user asked for a plan. Call create_plan first: until then every other tool is refused. If they no longer want one, tell them to reply "cancel".';
const PAUSED = 'Refused: the plan is paused. Tell the user to reply "continue" or "cancel", and stop.';
const AWAITING =
  "Refused: the user has not approved this version of the plan. Present the plan, ask whether to proceed, and stop.";
const ABANDONED = "Refused: the plan was abandoned, so no more work is done for this message. Tell the user, and stop.";
const REDRAFTING = ["create_plan", "update_plan_info", "revise_current_plan", "recover_historical_plan"];

/** Why work and subtask progress are refused now, if they are. `laterCalls` names the rest of the model's turn. */
export function gateRefusal(planning: PlanContext, laterCalls: string[]): string | null {
  if (planning.mustPlan) return PLAN_FIRST;
  if (phaseOf(planning) === "awaitingApproval") return AWAITING;
  if (phaseOf(planning) === "paused") return PAUSED;
  if (!planning.needsApproval) return null;
  if (planning.plan?.state === "abandoned") return ABANDONED;
  // Calls of one turn are meant together, so putting the work first must not get it through.
  return laterCalls.some((name) => REDRAFTING.includes(name)) ? AWAITING : null;
}

/** Whether the asker said to go ahead, and it was not taken as being about the plan, which is as it was. */
export function isIgnoredGoAhead({ plan, mustPlan, request, ownerId, runId, isHeldElsewhere }: PlanContext): boolean {
  if (mustPlan || !plan || !isOpen(plan) || plan.askerId !== ownerId || !isGoAhead(request)) return false;
  return plan.runId !== runId && plan.draftedIn !== runId && !(plan.approved && isHeldElsewhere);
}
