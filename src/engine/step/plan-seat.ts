import { planSettingsOf } from "@/features/agents/plan-settings";
import { PLAN_FIRST, type PlanningRun, phaseOf, type Seat, seatOf } from "@/features/plans/gate";
import { planForModel } from "@/features/plans/hints";
import { isOpen } from "@/features/plans/plan";
import { planToolNamed } from "@/features/plans/plan-tools";
import { isAdminOf } from "@/features/plans/server/admins";
import { findPlan, keeperOf } from "@/features/plans/server/load";
import { planHints } from "@/features/plans/server/parts";
import { findOwedRequest } from "@/features/plans/server/requests";
import { isGoAhead, planRequestIn } from "@/features/plans/wording";
import type { Database } from "@/server/database/client";
import { db } from "@/server/database/client";
import type { StepContext } from "./step-context";

type RunFacts = Pick<StepContext, "run" | "owner" | "agent" | "conversation" | "prompt" | "steps">;

const NOT_AN_APPROVAL =
  "The user's last reply did not approve the plan or carry it on, since it followed something else. If it answers a question of yours, act on that answer. If you leave the plan as it is, it will be shown below your answer, so don't repeat it.";

/**
 * Null if the run has nothing to do with plans. It then gets no plan tool, no hint and no gate. In chat the gate is
 * the conversation's, so it holds under an agent that has plans off.
 */
export async function seatFor(facts: RunFacts): Promise<Seat | null> {
  const planning = planningRunOf(facts);
  const { settings, isTask } = planning;
  if (isTask && !settings.enabled) return null;
  const seat = await loadSeat(db(), planning);
  if (!seat.plan && !seat.mustPlan && !(settings.enabled && settings.auto && !isTask)) return null;
  const isOthers = !isTask && seat.plan !== null && seat.plan.askerId !== seat.ownerId;
  const isAdmin = isOthers && (await isAdminOf(db(), facts.owner, facts.conversation));
  return isAdmin ? loadSeat(db(), { ...planning, isAdmin }) : seat;
}

export function planningRunOf({ run, agent, conversation, prompt, steps }: RunFacts): PlanningRun {
  const used = steps.filter((step) => step.kind === "tool" && step.content.result?.isError === false);
  const request = planRequestIn(prompt.text);
  const settings = planSettingsOf(agent);
  return {
    runId: run.id,
    ownerId: run.ownerId,
    conversationId: conversation.id,
    settings: {
      ...settings,
      // Switching plans off must not lift the gate from a run that is half-way through one.
      enabled: settings.enabled || used.some(({ name }) => planToolNamed(name)),
      // A test run's writes are withheld, and nobody is there to approve.
      needUserConfirm: settings.needUserConfirm && run.origin !== "test",
    },
    isTask: run.origin !== "chat",
    wasAskedToPlan: request !== null,
    request: request ?? prompt.text,
    hasPlanned: used.some(({ name }) => name === "create_plan"),
    isAdmin: false,
  };
}

export async function loadSeat(tx: Database, run: PlanningRun): Promise<Seat> {
  const { conversationId, runId, isTask } = run;
  // In this order, since a request is closed as its plan is saved.
  const owed = isTask ? null : await findOwedRequest(tx, conversationId);
  const latest = await findPlan(tx, { conversationId });
  return seatOf(run, latest, latest?.runId === runId ? null : await keeperOf(tx, latest), owed);
}

/** Whether the asker said to go ahead, and it was not taken as being about the plan, which is as it was. */
export function isUnheededGoAhead({ plan, mustPlan, request, ownerId, runId, isHeldElsewhere }: Seat): boolean {
  if (mustPlan || !plan || !isOpen(plan) || plan.askerId !== ownerId || !isGoAhead(request)) return false;
  return plan.runId !== runId && plan.draftedIn !== runId && !(plan.approved && isHeldElsewhere);
}

export function hintFor(seat: Seat): string {
  const { mustPlan, settings } = seat;
  const hint = planHints.hintFor({ phase: phaseOf(seat), plan: mustPlan ? null : seat.plan, settings });
  if (mustPlan) return `${hint} ${PLAN_FIRST}`;
  return isUnheededGoAhead(seat) ? `${hint} ${NOT_AN_APPROVAL}` : hint;
}

export function planNote({ plan, mustPlan }: Seat): string | null {
  return plan && !mustPlan ? `[The plan, as it stands after your latest tool call]\n${planForModel(plan)}` : null;
}
