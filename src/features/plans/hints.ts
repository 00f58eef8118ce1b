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

export function planForModel({ name, description, expectedOutcome, state, outcome, subtasks }: Plan): string {
  const plan = { name, description, expected_outcome: expectedOutcome, state, outcome };
  return JSON.stringify({ ...plan, subtasks: subtasks.map(subtaskForModel) }, (_key, value) => value ?? undefined);
}
