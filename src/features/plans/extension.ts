import type { StepExtension } from "@/agent/extension";
import { failure } from "@/agent/tool";
import { REPORT_FAILURE } from "@/features/runs/tool-names";
import { laterCalls } from "@/ledger/read-steps";
import { gateRefusal, isIgnoredGoAhead, PLAN_FIRST, type PlanContext, phaseOf } from "./gate";
import { planForModel } from "./hints";
import { PLAN_TOOLS, planToolNamed } from "./plan-tools";
import { planHints } from "./server/parts";
import { planContextFor } from "./server/plan-context";
import { callPlanTool, recordWrite } from "./server/tool-calls";
import { checkPlanDone, preparePlan } from "./server/turns";

const LIMITS_RESET = "The limits on turns and time start afresh with each subtask.";
const NOT_AN_APPROVAL =
  "The user's last reply did not approve the plan or carry it on, since it followed something else. If it answers a question of yours, act on that answer. If you leave the plan as it is, it will be shown below your answer, so don't repeat it.";

/** Has the model break a job into subtasks, and refuses all work until their plan is approved. */
export const planMode: StepExtension = {
  name: "plans",
  tools: async (context) => ({ tools: (await planContextFor(context)) ? PLAN_TOOLS : [] }),

  async prompt(context) {
    const planning = await planContextFor(context);
    return planning ? { situation: [LIMITS_RESET], status: [hintFor(planning)], memory: planNote(planning) } : {};
  },

  beforeTurn: async (context) => preparePlan(context, await planContextFor(context)),

  async beforeTool(context, pending) {
    const planning = await planContextFor(context);
    const { index, call } = pending;
    // Saying that the job can't be done is no work, and must stay possible.
    if (!planning || call.name === REPORT_FAILURE) return undefined;
    const tool = planToolNamed(call.name);
    if (tool) return callPlanTool(context, planning, tool, pending);
    const refusal = gateRefusal(planning, laterCalls(context.steps, index));
    return refusal ? { result: failure(refusal) } : undefined;
  },

  async aroundTool(context, { tool, effect }, proceed) {
    const planning = await planContextFor(context);
    if (!planning || effect.kind !== "write") return proceed();
    return recordWrite(context, planning, { tool: tool.name, scope: effect.scope ?? "" }, await proceed());
  },

  async beforeFinish(context, outcome) {
    const planning = await planContextFor(context);
    return planning ? checkPlanDone(context, planning, outcome) : outcome;
  },
};

function hintFor(planning: PlanContext): string {
  const { mustPlan, settings } = planning;
  const hint = planHints.hintFor({ phase: phaseOf(planning), plan: mustPlan ? null : planning.plan, settings });
  if (mustPlan) return `${hint} ${PLAN_FIRST}`;
  return isIgnoredGoAhead(planning) ? `${hint} ${NOT_AN_APPROVAL}` : hint;
}

function planNote({ plan, mustPlan }: PlanContext): string[] {
  return plan && !mustPlan ? planForModel(plan) : [];
}
