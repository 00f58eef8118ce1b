import { v7 as uuid } from "uuid";
import { taskIdOf } from "@/access/tasks";
import type { StepContext } from "@/agent/extension";
import { beforeWriting, failWith, type Outcome, type Success, sendBack } from "@/agent/outcome";
import { PLAN_REQUEST } from "@/features/approvals/plan-request";
import { planDecision } from "@/features/approvals/server/plan-approval";
import { waitForApproval } from "@/features/approvals/server/requests";
import { translate } from "@/i18n/messages";
import type { Reason } from "@/i18n/reasons";
import type { LockedTx } from "@/ledger/lock";
import { sinceLimitsReset } from "@/ledger/read-steps";
import { ownText } from "@/lib/quote";
import { db } from "@/server/database/client";
import { toPlanView } from "../changes";
import { isIgnoredGoAhead, type PlanContext, phaseOf } from "../gate";
import { closedCount, isOpen, type Plan } from "../plan";
import { ended, newPlan, replacing } from "../rules";
import { commitPlans } from "./commit";
import { planStore } from "./parts";
import { loadPlanContext, planningRunOf } from "./plan-context";
import { planAsText } from "./replies";
import { savedOutlineOf } from "./saved-plans";

const MAX_NUDGES = 3;
const NUDGE = "[The plan is not finished. Don't answer this: carry on with tool calls.]";
const IN_THE_WAY: Outcome = { next: "fail", reason: { code: "planInTheWay" } };

/** What has to happen in place of the model's next turn, if anything: copying a saved plan, or getting one approved. */
export async function preparePlan(context: StepContext, planning: PlanContext | null): Promise<Outcome | undefined> {
  const { run, steps, clock } = context;
  if (run.taskId && planning && phaseOf(planning) === "awaitingApproval")
    return beforeWriting<Outcome>({ next: "continue" }, (tx) => seekApproval(tx, planning, steps.length, clock()));
  if (planning?.isUnattended && planning.mustPlan && !planning.mayReplace) return IN_THE_WAY;
  if (planning?.plan || (planning && !planning.isUnattended) || steps.some(({ kind }) => kind === "model"))
    return undefined;

  const planningRun = planningRunOf(context);
  const { settings, wasAskedToPlan, conversationId, ownerId: askerId, runId } = planningRun;
  const taskId = taskIdOf(run);
  const outline = taskId ? await savedOutlineOf(db(), taskId) : null;
  if (!settings.enabled && (outline || wasAskedToPlan)) return { next: "fail", reason: { code: "plansOff" } };
  if (!outline) return undefined;
  return beforeWriting<Outcome>({ next: "continue" }, async (tx) => {
    const { latest, mayReplace } = await loadPlanContext(tx, planningRun);
    if (!mayReplace) return IN_THE_WAY;
    const origin = { id: uuid(), conversationId, askerId, runId, draftedIn: null, approved: true };
    await commitPlans(tx, replacing(latest, newPlan(outline, origin, latest)), runId, clock());
    return undefined;
  });
}

async function seekApproval(
  tx: LockedTx,
  seen: PlanContext,
  stepIndex: number,
  now: Date,
): Promise<Outcome | undefined> {
  const { plan, runId } = await loadPlanContext(tx, seen);
  if (!plan || plan.approved) return undefined;

  const decision = await planDecision(tx, { runId, stepIndex }, plan.version);
  if (decision === "ask") {
    const { version, name, description, subtasks, removed } = toPlanView(plan);
    const input = { version, name, description, subtasks, removed };
    const request = { runId, stepIndex, tool: PLAN_REQUEST, scope: "", input };
    return waitForApproval(request, { code: "planNeedsApproval" }, now);
  }
  const isApproved = decision === "approved";
  await commitPlans(tx, [isApproved ? { ...plan, approved: true } : ended(plan, "abandoned", null, runId)], runId, now);
  return isApproved
    ? undefined
    : { next: "fail", reason: { code: "planNotApproved", values: { decision: ownText(decision) } } };
}

/** Vetoes a success whose plan is unfinished. */
export function checkPlanDone(context: StepContext, planning: PlanContext, outcome: Success): Outcome {
  const { owner, steps } = context;
  const { plan, runId, isUnattended, mustPlan } = planning;
  const { answer } = outcome;
  const nudges = sinceLimitsReset(steps).filter((step) => step.kind === "model" && step.content.toolCalls.length === 0);
  const nudging = (reason: Reason): Outcome =>
    (nudges.length < MAX_NUDGES && sendBack(outcome, NUDGE)) || failWith(outcome, reason);

  // In chat the model may have a question first.
  if (mustPlan || !plan) return mustPlan && isUnattended ? nudging({ code: "planNotMade" }) : outcome;
  if (!isOpen(plan)) {
    if (!answer || plan.state === "done") return outcome;
    if (isUnattended) return failWith(outcome, { code: "planAbandoned" });
    // Whatever the model says, the asker must not go on believing that a plan waits for them.
    return plan.approved && plan.runId === runId
      ? outcome
      : { ...outcome, answer: `${answer}\n\n${translate(owner.locale, "plans.said.cancelled")}` };
  }
  if (!plan.approved || plan.runId !== runId) return showingPlan(context, planning, plan, outcome);

  const values = { closed: closedCount(plan.subtasks), total: plan.subtasks.length };
  if (answer && values.closed < values.total) return nudging({ code: "planUnfinished", values });
  return beforeWriting(outcome, (tx) => archiveLeftOver(tx, planning, context.clock()));
}

/**
 * Ends the answer with the plan, if it is a new version or the asker has just said yes to something else. A bare
 * confirmation is then about the plan. Any other answer may end on a question of its own, so it doesn't count.
 */
function showingPlan(
  { run, owner: { locale } }: StepContext,
  planning: PlanContext,
  plan: Plan,
  outcome: Success,
): Outcome {
  const { answer } = outcome;
  const isAgain = isIgnoredGoAhead(planning);
  const isNew = !plan.approved && (plan.draftedIn === run.id || plan.runId === run.id);
  if (!answer || !(isAgain || isNew)) return outcome;

  const inChatApp = run.deliverTo !== null;
  const paragraphs = [answer];
  if (isAgain) paragraphs.push(translate(locale, "plans.said.unchanged"), planAsText(plan, locale));
  // The web app puts a new version's card below the answer.
  else if (inChatApp)
    paragraphs.push(presents(answer, plan) ? translate(locale, "plans.said.howToApprove") : planAsText(plan, locale));
  return beforeWriting({ ...outcome, answer: paragraphs.join("\n\n") }, async (tx) => {
    const { latest } = await loadPlanContext(tx, planning);
    if (latest?.version === plan.version) await planStore.save(tx, { ...latest, shown: { after: run.id, inChatApp } });
    return undefined;
  });
}

function presents(answer: string, { subtasks }: Plan): boolean {
  return subtasks.filter(isOpen).every(({ name }) => answer.includes(name));
}

/** For a run that ends well without `finish_plan`: every subtask is closed, or it had nothing to report. */
async function archiveLeftOver(tx: LockedTx, seen: PlanContext, now: Date): Promise<undefined> {
  const { plan, runId } = await loadPlanContext(tx, seen);
  if (!plan || plan.version !== seen.plan?.version) return;
  await commitPlans(tx, [ended(plan, plan.subtasks.some(isOpen) ? "abandoned" : "done", null, runId)], runId, now);
}
