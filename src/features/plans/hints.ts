import { DEFAULT_HINTS, type PlanPhase } from "@/features/agents/plan-settings";
import type { PlanSettings } from "@/features/agents/schema";
import type { Plan } from "./plan";
import type { Subtask } from "./schema";

/** Says what the model should do next. It guides the model, and has no say in what the gate lets through. */
export interface PlanHints {
  hintFor(moment: { phase: PlanPhase; plan: Plan | null; settings: PlanSettings }): string;
}

export const agentHints: PlanHints = {
  hintFor: ({ phase, settings }) => settings.hints[phase] ?? DEFAULT_HINTS[phase],
};

export function subtaskForModel(
  { name, description, expectedOutcome, state, outcome }: Subtask,
  index: number,
): object {
  return { subtask_idx: index, name, description, expected_outcome: expectedOutcome, state, outcome };
}

/** A paragraph for each subtask, so that only those that change are told again. */
export function planForModel({ name, description, expectedOutcome, state, outcome, subtasks }: Plan): string[] {
  const json = (value: object): string => JSON.stringify(value, (_key, field) => field ?? undefined);
  const plan = { name, description, expected_outcome: expectedOutcome, state, outcome, subtask_count: subtasks.length };
  return [
    `The plan: ${json(plan)}`,
    ...subtasks.map((subtask, index) => `Subtask: ${json(subtaskForModel(subtask, index))}`),
  ];
}
