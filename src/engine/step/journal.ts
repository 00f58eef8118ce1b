import { isDeepStrictEqual } from "node:util";
import type { ToolCall } from "@/agent/tool";
import type { RunRules } from "@/features/runs/run-rules";
import { REPORT_FAILURE, WRITE_NOTES } from "@/features/runs/tools";
import type { Step } from "@/ledger/steps";

// A run's steps, read as the state of its loop.

export const LOOP_CALLS = 5;

export type NextStep =
  | { kind: "precheck"; index: number }
  | { kind: "check"; index: number; answer: string }
  | { kind: "model"; index: number; turnsTaken: number }
  | { kind: "tool"; index: number; call: ToolCall; wasCutOff: boolean };

/** Each tool call of the last model turn in order, and then the model again. */
export function nextStep(steps: Step[], rules: RunRules = {}): NextStep {
  const last = steps.findLast((step) => step.kind !== "fault");
  if (!last && rules.precheck) return { kind: "precheck", index: 0 };
  if (last?.kind === "model" && last.content.awaitsCheck) {
    return { kind: "check", index: steps.length, answer: last.content.text.trim() };
  }
  if (last?.kind === "tool" && !last.content.result) {
    return { kind: "tool", index: last.index, call: last.content.call, wasCutOff: true };
  }
  const turn = steps.findLast((step) => step.kind === "model");
  const call = turn?.content.toolCalls[steps.length - turn.index - 1];
  if (call) return { kind: "tool", index: steps.length, call, wasCutOff: false };
  const turnsTaken = inThisSubtask(steps).filter(({ kind }) => kind === "model").length;
  return { kind: "model", index: steps.length, turnsTaken };
}

export const beginsSubtask = (step: Step): boolean => step.kind === "tool" && !!step.content.result?.beginsSubtask;

/** With no plan, that is all of them. */
export const inThisSubtask = (steps: Step[]): Step[] => steps.slice(steps.findLastIndex(beginsSubtask) + 1);

/** The names of the calls that follow the one at step `index` in its model turn. */
export function laterCalls(steps: Step[], index: number): string[] {
  const turn = steps.findLast((step) => step.kind === "model");
  return turn?.content.toolCalls.slice(index - turn.index).map(({ name }) => name) ?? [];
}

/** Whether this turn has called `nothing_to_report`. Notes or a failure that follow it in the turn are heard first. */
export function endsQuietly(steps: Step[]): boolean {
  const made = steps
    .slice(steps.findLastIndex((step) => step.kind === "model") + 1)
    .filter((step) => step.kind === "tool");
  const since = made.findIndex(({ content }) => content.result?.ends === "quiet");
  if (since < 0 || made.slice(since).some(({ content }) => content.result?.isError)) return false;
  return !laterCalls(steps, steps.length - 1).some((name) => name === WRITE_NOTES || name === REPORT_FAILURE);
}

/** Whether the last few tool calls were all the same, with the same result. Polling something that changes is not a loop. */
export function isLooping(steps: Step[]): boolean {
  const latest = steps
    .filter((step) => step.kind === "tool")
    .slice(-LOOP_CALLS)
    .map(({ content: { call, result } }) => [call.name, call.input, result?.text]);
  return latest.length === LOOP_CALLS && latest.every((call) => isDeepStrictEqual(call, latest[0]));
}
