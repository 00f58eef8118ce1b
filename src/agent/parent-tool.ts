import type { ToolStep } from "@/ledger/steps";
import type { StepContext } from "./extension";
import type { Outcome } from "./outcome";
import type { Tool, ToolDefinition, ToolResult } from "./tool";

/**
 * A tool whose work is to call other tools. Each of those calls is a step of its own, so after a wait or a crash this
 * one starts over, and is given the recorded replies of the calls that it has already made.
 */
export type ParentTool<Input = unknown> = ToolDefinition & {
  /** With a `stop` from one of its calls, it has no result yet or the run ends. */
  runSteps(input: Input, step: ParentStep, signal: AbortSignal): Promise<ToolResult | Stop>;
};

export type Stop = { stop: Outcome };

export type ParentStep = {
  /** Its `steps` gain the inner ones as they are recorded. */
  context: StepContext;
  index: number;
  startedAt: Date;
  /** Stored with the step whenever it stops or ends. */
  memo: Record<string, unknown>;
  /** Stores the memo in a moment, if the step is then still open. */
  saveMemoSoon(): void;
  /** Its inner steps so far. */
  calls: readonly ToolStep[];
  /** Makes its call number `position`, counted from 0, unless that is recorded. One at a time, and in order. */
  call(position: number, call: InnerCall): Promise<InnerReply | Stop | "diverged">;
};

export type InnerCall = {
  name: string;
  input: unknown;
  /** It has diverged if this is not what was recorded at its position. */
  fingerprint: string;
  /** Takes the place of the run's tool of that name, if the run has one. */
  replacement?(context: StepContext): Tool;
  /** Set if it is put to the model, with no tools. Its answer is the result. */
  question?: Question;
  /** The JSON to record and give back for a result, in parts that are each quick to store. */
  toJsonParts(result: ToolResult): Promise<string[]>;
};

export type Question = { system: string; prompt: string };

/** `parts` are those of `toJsonParts`. */
export type InnerReply = { parts: string[]; settledAt: number };
