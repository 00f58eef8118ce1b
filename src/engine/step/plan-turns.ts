import { v7 as uuid } from "uuid";
import { PLAN_REQUEST } from "@/features/approvals/plan-request";
import { planDecision } from "@/features/approvals/server/plan-approval";
import { toPlanView } from "@/features/plans/changes";
import { phaseOf, type Seat } from "@/features/plans/gate";
import { closedCount, isOpen, type Plan } from "@/features/plans/plan";
import { ended, newPlan, replacing } from "@/features/plans/rules";
import { commitPlans } from "@/features/plans/server/commit";
import { planStore } from "@/features/plans/server/parts";
import { planAsText } from "@/features/plans/server/replies";
import { savedOutlineOf } from "@/features/plans/server/saved-plans";
import { rulesOf } from "@/features/runs/run-rules";
import { translate } from "@/i18n/messages";
import type { Reason } from "@/i18n/reasons";
import type { LockedTx } from "@/ledger/lock";
import { ownText } from "@/lib/quote";
import { db } from "@/server/database/client";
import { inThisSubtask } from "./journal";
import type { Outcome } from "./outcome";
import { isUnheededGoAhead, loadSeat, planningRunOf } from "./plan-seat";
import type { StepContext } from "./step-context";

const MAX_NUDGES = 3;
const IN_THE_WAY: Outcome = { next: "fail", reason: { code: "planInTheWay" } };

/** What has to happen in place of the model's next turn, if anything: copying a saved plan, or getting one approved. */
export async function beforeTurn(context: StepContext, stepIndex: number): Promise<Outcome | null> {
  const { run, seat, steps, clock } = context;
  if (run.taskId && seat && phaseOf(seat) === "awaitingApproval")
    return { next: "continue", settle: (tx) => seekApproval(tx, seat, stepIndex, clock()) };
  if (seat?.isTask && seat.mustPlan && !seat.mayReplace) return IN_THE_WAY;
  if (seat?.plan || (seat && !seat.isTask) || steps.some(({ kind }) => kind === "model")) return null;

  const planning = planningRunOf(context);
  const { settings, wasAskedToPlan, conversationId, ownerId: askerId, runId } = planning;
  const taskId = run.taskId ?? rulesOf(run).testOf;
  const outline = taskId ? await savedOutlineOf(db(), taskId) : null;
  if (!settings.enabled && (outline || wasAskedToPlan)) return { next: "fail", reason: { code: "plansOff" } };
  if (!outline) return null;
  return {
    next: "continue",
    async settle(tx) {
      const { latest, mayReplace } = await loadSeat(tx, planning);
      if (!mayReplace) return IN_THE_WAY;
      const origin = { id: uuid(), conversationId, askerId, runId, draftedIn: null, approved: true };
      await commitPlans(tx, replacing(latest, newPlan(outline, origin, latest)), runId, clock());
      return undefined;
    },
  };
}

async function seekApproval(tx: LockedTx, seen: Seat, stepIndex: number, now: Date): Promise<Outcome | undefined> {
  const { plan, runId } = await loadSeat(tx, seen);
  if (!plan || plan.approved) return undefined;

  const decision = await planDecision(tx, { runId, stepIndex }, plan.version);
  if (decision === "ask") {
    const { version, name, description, subtasks, removed } = toPlanView(plan);
    const input = { version, name, description, subtasks, removed };
    const request = { runId, stepIndex, tool: PLAN_REQUEST, scope: "", input };
    return { next: "wait", request, reason: { code: "planNeedsApproval" } };
  }
  const isApproved = decision === "approved";
  await commitPlans(tx, [isApproved ? { ...plan, approved: true } : ended(plan, "abandoned", null, runId)], runId, now);
  return isApproved
    ? undefined
    : { next: "fail", reason: { code: "planNotApproved", values: { decision: ownText(decision) } } };
}

/** Holds a run that is about to succeed to its plan. */
export function heldToPlan(context: StepContext, outcome: Outcome): Outcome {
  const { seat, owner, steps } = context;
  if (!seat || outcome.next !== "succeed") return outcome;
  const { plan, runId, isTask, mustPlan } = seat;
  const { answer } = outcome;
  const failing = (reason: Reason): Outcome => ({ ...outcome, next: "fail", reason, partialAnswer: answer ?? "" });
  const nudges = inThisSubtask(steps).filter((step) => step.kind === "model" && step.content.toolCalls.length === 0);
  const nudging = (reason: Reason): Outcome =>
    nudges.length < MAX_NUDGES && outcome.step?.kind === "model"
      ? { ...outcome, next: "continue", remark: answer ?? "" }
      : failing(reason);

  // In chat the model may have a question first.
  if (mustPlan || !plan) return mustPlan && isTask ? nudging({ code: "planNotMade" }) : outcome;
  if (!isOpen(plan)) {
    if (!answer || plan.state === "done") return outcome;
    if (isTask) return failing({ code: "planAbandoned" });
    // Whatever the model says, the asker must not go on believing that a plan waits for them.
    return plan.approved && plan.runId === runId
      ? outcome
      : { ...outcome, answer: `${answer}\n\n${translate(owner.locale, "plans.said.cancelled")}` };
  }
  if (!plan.approved || plan.runId !== runId) return showingPlan(context, seat, plan, outcome);

  const values = { closed: closedCount(plan.subtasks), total: plan.subtasks.length };
  if (answer && values.closed < values.total) return nudging({ code: "planUnfinished", values });
  return { ...outcome, settle: (tx) => archiveLeftOver(tx, seat, context.clock()) };
}

/**
 * Ends the answer with the plan, if it is a new version or the asker has just said yes to something else. A bare
 * confirmation is then about the plan. Any other answer may end on a question of its own, so it doesn't count.
 */
function showingPlan(
  { run, owner: { locale } }: StepContext,
  seat: Seat,
  plan: Plan,
  outcome: Outcome & { next: "succeed" },
): Outcome {
  const { answer } = outcome;
  const isAgain = isUnheededGoAhead(seat);
  const isNew = !plan.approved && (plan.draftedIn === run.id || plan.runId === run.id);
  if (!answer || !(isAgain || isNew)) return outcome;

  const inChatApp = run.deliverTo !== null;
  const paragraphs = [answer];
  if (isAgain) paragraphs.push(translate(locale, "plans.said.unchanged"), planAsText(plan, locale));
  // The web app puts a new version's card below the answer.
  else if (inChatApp)
    paragraphs.push(presents(answer, plan) ? translate(locale, "plans.said.howToApprove") : planAsText(plan, locale));
  return {
    ...outcome,
    answer: paragraphs.join("\n\n"),
    async settle(tx) {
      const { latest } = await loadSeat(tx, seat);
      if (latest?.version === plan.version)
        await planStore.save(tx, { ...latest, shown: { after: run.id, inChatApp } });
      return undefined;
    },
  };
}

function presents(answer: string, { subtasks }: Plan): boolean {
  return subtasks.filter(isOpen).every(({ name }) => answer.includes(name));
}

/** For a run that ends well without `finish_plan`: every subtask is closed, or it had nothing to report. */
async function archiveLeftOver(tx: LockedTx, seen: Seat, now: Date): Promise<undefined> {
  const { plan, runId } = await loadSeat(tx, seen);
  if (!plan || plan.version !== seen.plan?.version) return;
  await commitPlans(tx, [ended(plan, plan.subtasks.some(isOpen) ? "abandoned" : "done", null, runId)], runId, now);
}
