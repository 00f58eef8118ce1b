import type { StepContext } from "@/agent/extension";
import { afterWriting, type CallOutcome, type Outcome } from "@/agent/outcome";
import type { InnerCall, InnerReply, ParentStep, Stop } from "@/agent/parent-tool";
import { noSuchTool, readCall } from "@/agent/read-call";
import { trimToTokens } from "@/agent/tokens";
import type { Tool } from "@/agent/tool";
import { loadReply, saveReply } from "@/ledger/inner-steps";
import type { ToolStep } from "@/ledger/steps";
import { storable } from "@/ledger/storable";
import { beginStep, closeStep, openStep } from "./call-step";
import { afterStep } from "./hooks";
import { recordOutcome } from "./record";
import { callTool } from "./tool-call";
import { toolsFor } from "./tools";

/** How much of a result its step keeps. */
const TRACE_TOKENS = 7000;

/** The calls of the step at `parentIndex`: those that are recorded are replayed, and the rest are made. */
export function innerCalls(context: StepContext, parentIndex: number): Pick<ParentStep, "calls" | "call"> {
  const { steps, run, lease, clock } = context;
  const calls = steps.filter((step): step is ToolStep => step.kind === "tool" && step.parentIndex === parentIndex);
  // With the lease lost, no outcome is recorded either.
  const leaseLost = (): Stop => ({ stop: { next: "hold", at: clock() } });

  async function record(
    position: number,
    step: ToolStep,
    work: Pick<Outcome, "beforeWrite" | "afterWrite"> = {},
  ): Promise<boolean> {
    const { beforeWrite, afterWrite } = work;
    const privateData = [...context.privateData.sources];
    calls[position] = step;
    steps[step.index] = step;
    const taken = { next: "continue", keepsLease: true, step, privateData, beforeWrite, afterWrite } as const;
    return (await recordOutcome(lease, taken, clock())) !== null;
  }

  /** Asked on a replay too, since a crash may have come before a verdict was recorded. */
  function judged(step: ToolStep, json: string): InnerReply | Stop {
    const verdict = afterStep(context, step, { next: "continue" });
    return verdict.next === "continue" ? { json, settledAt: Number(step.finishedAt) } : { stop: verdict };
  }

  async function make(position: number, asked: InnerCall): Promise<InnerReply | Stop> {
    // A context of its own, so that extensions read their state and their tools afresh, as for any step.
    const own: StepContext = { ...context, isInScript: true, privateData: { sources: context.privateData.sources } };
    const tools = await toolsWithin(own, asked);
    const stored = calls[position];
    const index = stored?.index ?? steps.length;
    const written = storable({ id: `inner_${index}`, name: asked.name, input: asked.input });
    // The stored one is what an approver has seen.
    const call = stored?.content.call ?? (await readCall(written, tools));
    const next = { index, call, wasCutOff: stored !== undefined && !stored.content.inner?.isWaiting };
    const step = { ...openStep(own, next), parentIndex };
    const argumentBytes = Buffer.byteLength(JSON.stringify(call));
    const inner = { fingerprint: asked.fingerprint, argumentBytes, replyBytes: 0 };
    step.content.inner = inner;

    const isOffered = next.wasCutOff || tools.some(({ name }) => name === call.name);
    const outcome: CallOutcome = isOffered
      ? await callTool(own, { tools, missing: [] }, next, (effect) => {
          step.content.writes = effect.kind !== "read";
          return beginStep(own, step);
        })
      : { result: noSuchTool(call.name, tools) };
    if ("callInTransaction" in outcome) throw new Error(`${call.name} can't be an inner call.`);
    if ("next" in outcome) {
      // An approval belongs to a step's index, so the call takes that index now, and no other can use the approval.
      step.content.inner = { ...inner, isWaiting: outcome.next === "wait" };
      return outcome.next !== "wait" || (await record(position, step)) ? { stop: outcome } : leaseLost();
    }

    const json = asked.toJson(outcome.result);
    inner.replyBytes = Buffer.byteLength(json);
    const finished = closeStep(own, step, {
      result: { ...outcome.result, text: trimToTokens(outcome.result.text, TRACE_TOKENS) },
    });
    const work = afterWriting(outcome, (tx) => saveReply(tx, run.id, index, json));
    return (await record(position, finished, work)) ? judged(finished, json) : leaseLost();
  }

  return {
    calls,
    async call(position, asked) {
      const stored = calls[position];
      if (stored && stored.content.inner?.fingerprint !== asked.fingerprint) return "diverged";
      if (!stored?.content.result) return make(position, asked);
      const json = await loadReply(run.id, stored.index);
      return json === null ? leaseLost() : judged(stored, json);
    },
  };
}

/** Not those that steer the model's own work, such as the plan tools, nor another parent. */
async function toolsWithin(context: StepContext, { name, replacement }: InnerCall): Promise<Tool[]> {
  const { tools } = await toolsFor(context);
  return tools.filter((tool) => "run" in tool).map((tool) => (tool.name === name && replacement?.(context)) || tool);
}
