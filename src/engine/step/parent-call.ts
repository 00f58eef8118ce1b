import type { StepContext } from "@/agent/extension";
import type { CallOutcome, Outcome } from "@/agent/outcome";
import type { ParentStep, ParentTool } from "@/agent/parent-tool";
import { checkInput } from "@/agent/read-call";
import { withinTimeout } from "@/agent/timeout";
import { failure } from "@/agent/tool";
import type { ToolStep } from "@/ledger/steps";
import { beginStep, closeStep } from "./call-step";
import { firstAnswer } from "./hooks";
import { innerCalls } from "./inner-call";
import type { NextCall } from "./next-call";

/**
 * Runs a tool that calls other tools, all under one lease, so that it starts over only after a wait or a crash. It is
 * those calls that need approval, not this one.
 */
export async function callParentTool(
  context: StepContext,
  tool: ParentTool,
  { index, call, wasCutOff }: NextCall,
  step: ToolStep,
): Promise<CallOutcome | Outcome> {
  if (!wasCutOff) {
    const answered = await firstAnswer(context, (extension) => extension.beforeTool?.(context, { index, call }));
    if (answered) return answered;
  }
  const read = await checkInput(tool, call);
  if (!("input" in read)) return { result: read };

  step.content.memo ??= {};
  const { memo } = step.content;
  if (!wasCutOff && !(await beginStep(context, step))) return { next: "hold", at: context.clock() };
  context.steps[index] = step;

  return withinTimeout(context, async (signal): Promise<CallOutcome | Outcome> => {
    const inner = innerCalls({ ...context, lease: { ...context.lease, signal } }, index);
    const parent: ParentStep = { context, index, startedAt: step.startedAt, memo, ...inner };
    const ended = await tool.runSteps(read.input, parent, signal);
    if (!("stop" in ended)) return { result: ended };
    const { stop } = ended;
    const result = failure(`The run ended at its call to ${inner.calls.at(-1)?.name}.`);
    return { ...stop, step: stop.next === "fail" ? closeStep(context, step, { result }) : step };
  });
}
