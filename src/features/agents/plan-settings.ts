import type { PlanSettings } from "./schema";

/** Where a plan stands before a model turn. Each has a hint. */
export const PLAN_PHASES = [
  "noPlan",
  "awaitingApproval",
  "paused",
  "notStarted",
  "inProgress",
  "betweenSubtasks",
  "allClosed",
  "justFinished",
] as const;
export type PlanPhase = (typeof PLAN_PHASES)[number];

export const MAX_SUBTASKS = 100;
export const MAX_HINT_CHARS = 10_000;

const DEFAULTS: PlanSettings = { enabled: false, auto: false, needUserConfirm: true, maxSubtasks: 20, hints: {} };

export function planSettingsOf({ planSettings }: { planSettings: unknown }): PlanSettings {
  return { ...DEFAULTS, ...(planSettings as Partial<PlanSettings> | null) };
}

const KEEP_GOING = "Make the tool calls instead of describing them, and don't stop until the plan is finished.";
const OTHER_WISHES =
  "If the user's latest message asks for something else, attend to that first. For a fresh start, write a new plan with create_plan instead of revising many times.";

export const DEFAULT_HINTS: Record<PlanPhase, string> = {
  noPlan:
    "If the request is a big job with several steps, call create_plan before anything else, with subtasks in the user's language. Call the tool instead of describing a plan. A simple request needs no plan.",
  awaitingApproval:
    "The plan awaits the user's approval, so work tools are refused. If the user asked for changes that it doesn't have yet, make them with revise_current_plan. For a fresh start, write a new plan with create_plan instead of revising many times. If the plan is new or changed, present it as a numbered list that can be read on its own, ask whether to proceed and nothing else, and stop. Otherwise just answer the user. The user approves by replying \"ok\".",
  paused:
    'The plan was stopped part-way, so work tools are refused. Answer the user without them, and make any change that they ask for with revise_current_plan. Tell them to reply "continue" to carry the plan on, or "cancel" to drop it.',
  notStarted: `The plan is approved. Mark the first subtask in_progress with update_subtask_state, and carry it out. ${KEEP_GOING} ${OTHER_WISHES}`,
  inProgress: `Carry out the subtask that is in progress, then call finish_subtask with what came of it. If it can't be done, mark it abandoned. ${KEEP_GOING} ${OTHER_WISHES}`,
  betweenSubtasks: `Mark the first open subtask in_progress with update_subtask_state, and carry it out. ${KEEP_GOING} ${OTHER_WISHES}`,
  allClosed: "Every subtask is closed. Call finish_plan now, with what the plan came to.",
  justFinished: "The plan has ended. Sum up for the user what was done and what was not, and stop.",
};
