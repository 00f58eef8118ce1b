import { approvesInAdvance } from "./gate";
import { subtaskForModel } from "./hints";
import { closedCount, type Plan } from "./plan";
import * as rules from "./rules";
import type { Subtask } from "./schema";
import { INPUTS, toBrief } from "./tool-inputs";
import {
  approvedPlan,
  cancellablePlan,
  currentPlan,
  definePlanTool,
  draftingOf,
  ownershipOf,
  type PlanTool,
  unchanged,
  whatNext,
} from "./tool-rules";

export const PLAN_TOOLS: PlanTool[] = [
  definePlanTool({
    name: "create_plan",
    description: "Breaks a job into subtasks. A current plan is archived as abandoned.",
    input: INPUTS.create,
    apply(context, input) {
      const { newId: id, conversationId, settings, latest } = context;
      rules.checkCount(input.subtasks.length, settings.maxSubtasks);
      const origin = { id, conversationId, ...ownershipOf(context), ...draftingOf(context) };
      origin.approved ||= approvesInAdvance(context);
      const plan = rules.newPlan({ ...toBrief(input), subtasks: input.subtasks.map(toBrief) }, origin, latest);
      const waiting =
        !context.mustPlan && context.plan?.state === "todo" && !context.plan.approved ? context.plan : null;
      if (waiting && rules.readsTheSame(waiting, plan)) return unchanged(waiting);
      return { text: `The plan is made. ${whatNext(plan)}`, save: rules.replacing(latest, plan), beginsSubtask: true };
    },
  }),
  definePlanTool({
    name: "update_plan_info",
    description: "Changes the current plan's name, description or expected outcome.",
    input: INPUTS.info,
    apply(context, input) {
      const before = currentPlan(context);
      const { name = before.name, description = before.description, expected_outcome = before.expectedOutcome } = input;
      const plan = rules.revised(before, toBrief({ name, description, expected_outcome }), draftingOf(context));
      if (rules.readsTheSame(before, plan)) return unchanged(before);
      return { text: `The plan is updated. ${whatNext(plan)}`, save: [plan] };
    },
  }),
  definePlanTool({
    name: "revise_current_plan",
    description: "Adds, revises or deletes one subtask. A finished one can't be changed.",
    input: INPUTS.revise,
    apply(context, { subtask_idx: index, action, subtask }) {
      function subtasksAfter(before: Plan): Subtask[] {
        if (action === "delete") return rules.without(before, index);
        if (!subtask) throw new rules.Refusal(`Give the subtask to ${action}.`);
        if (action === "revise") return rules.withRewritten(before, index, toBrief(subtask));
        return rules.withAdded(before, index, toBrief(subtask), context.settings.maxSubtasks);
      }
      const before = currentPlan(context);
      const plan = rules.revised(before, { subtasks: subtasksAfter(before) }, draftingOf(context));
      if (rules.readsTheSame(before, plan)) return unchanged(before);
      return { text: `The plan is revised. ${whatNext(plan)}`, save: [plan] };
    },
  }),
  definePlanTool({
    name: "update_subtask_state",
    description: "Starts, puts back or abandons a subtask. They are done in order. Only finish_subtask makes one done.",
    input: INPUTS.subtaskState,
    apply(context, { subtask_idx: index, state }) {
      const plan = rules.withSubtaskState(approvedPlan(context), index, state);
      return { text: whatNext(plan), save: [plan], beginsSubtask: state === "abandoned" };
    },
  }),
  definePlanTool({
    name: "finish_subtask",
    description: "Records the outcome of the first open subtask, and starts the next.",
    input: INPUTS.finishSubtask,
    apply(context, { subtask_idx: index, subtask_outcome: outcome }) {
      const plan = rules.withSubtaskFinished(approvedPlan(context), index, outcome);
      return { text: `Subtask ${index} is done. ${whatNext(plan)}`, save: [plan], beginsSubtask: true };
    },
  }),
  definePlanTool({
    name: "view_subtasks",
    description: "Shows subtasks of the current plan in full.",
    input: INPUTS.viewSubtasks,
    apply(context, { subtask_idx: indexes }) {
      const plan = currentPlan(context);
      const wanted = [...new Set(indexes ?? plan.subtasks.keys())];
      return { text: JSON.stringify(wanted.map((index) => subtaskForModel(rules.subtaskAt(plan, index), index))) };
    },
  }),
  definePlanTool({
    name: "get_subtask_count",
    description: "Counts the current plan's subtasks.",
    input: INPUTS.nothing,
    apply(context) {
      const { subtasks } = currentPlan(context);
      return { text: JSON.stringify({ total: subtasks.length, closed: closedCount(subtasks) }) };
    },
  }),
  definePlanTool({
    name: "finish_plan",
    description: "Archives the current plan as done, which needs every subtask closed, or as abandoned.",
    input: INPUTS.finishPlan,
    apply(context, { state, outcome }) {
      const plan = state === "done" ? approvedPlan(context) : cancellablePlan(context);
      return { text: `The plan is ${state}.`, save: [rules.ended(plan, state, outcome, context.runId)] };
    },
  }),
  definePlanTool({
    name: "view_historical_plans",
    description: "Lists this conversation's archived plans, newest first.",
    input: INPUTS.nothing,
    readsHistory: true,
    apply: ({ earlier }) => ({
      text: JSON.stringify(earlier.map(({ id, name, state, outcome }) => ({ plan_id: id, name, state, outcome }))),
    }),
  }),
  definePlanTool({
    name: "recover_historical_plan",
    description: "Reopens an archived plan. A current plan is archived as abandoned.",
    input: INPUTS.recover,
    readsHistory: true,
    apply(context, { plan_id }) {
      const archived = context.earlier.find(({ id }) => id === plan_id.trim());
      if (!archived) throw new rules.Refusal("No archived plan has that id. Call view_historical_plans.");
      const plan = rules.reopened(archived, { ...ownershipOf(context), ...draftingOf(context) }, context.latest);
      return { text: `The plan is reopened. ${whatNext(plan)}`, save: rules.replacing(context.latest, plan) };
    },
  }),
];

export const planToolNamed = (name: string): PlanTool | undefined => PLAN_TOOLS.find((tool) => tool.name === name);
