import type { StepContext } from "@/agent/extension";
import { afterWriting, type CallOutcome, type Outcome } from "@/agent/outcome";
import type { InnerCall, InnerReply, ParentStep, Question, Stop } from "@/agent/parent-tool";
import { noSuchTool, readCall } from "@/agent/read-call";
import { trimToTokens } from "@/agent/tokens";
import type { Effect, Tool, ToolCall, ToolResult } from "@/agent/tool";
import { loadReply, saveLaterParts, saveReply } from "@/ledger/inner-steps";
import { callsUnder } from "@/ledger/read-steps";
import type { InnerFacts, Step, ToolStep } from "@/ledger/steps";
import { storable } from "@/ledger/storable";
import { beginIfSlow, beginStep, closeStep, noteEffect, openStep } from "./call-step";
import { afterStep } from "./hooks";
import { putToModel } from "./inner-question";
import type { NextCall } from "./next-call";
import { recordOutcome } from "./record";
import { callTool } from "./tool-call";
import { type Offer, toolsFor, withNote } from "./tools";

/** How much of a result its step keeps. */
const TRACE_TOKENS = 7000;
/** Calls in quick succession share their tools. A secret or a tool that is taken away is gone after this. */
const TOOLS_FRESH_MS = 500;

type InnerStep = ToolStep & { content: { inner: InnerFacts } };
type Work = Pick<Outcome, "beforeWrite" | "afterWrite" | "totals">;

const callOf = ({ name, input }: InnerCall, index: number): ToolCall => storable({ id: `inner_${index}`, name, input });

/** The calls of the step at `parentIndex`: those that are recorded are replayed, and the rest are made. */
export function innerCalls(context: StepContext, parentIndex: number): Pick<ParentStep, "calls" | "call"> {
  const { steps, run, lease, clock } = context;
  const calls = callsUnder(parentIndex, steps);
  // With the lease lost, no outcome is recorded either.
  const leaseLost = (): Stop => ({ stop: { next: "hold", at: clock() } });

  let offer: (Offer<Tool> & { loadedAt: number }) | undefined;
  /** Not those that steer the model's own work, such as the plan tools, nor another parent. */
  async function offerWithin(own: StepContext): Promise<Offer<Tool>> {
    const now = performance.now();
    if (!offer || now - offer.loadedAt > TOOLS_FRESH_MS) {
      const { tools, ...rest } = await toolsFor(own);
      offer = { ...rest, tools: tools.filter((tool) => "run" in tool), loadedAt: now };
    }
    return offer;
  }

  let markedSources = 0;
  async function record(step: Step, work: Work = {}): Promise<boolean> {
    const { beforeWrite, afterWrite, totals } = work;
    const { sources } = context.privateData;
    // They only grow, so the same number is the same ones.
    const privateData = sources.size > markedSources ? [...sources] : undefined;
    markedSources = sources.size;
    steps[step.index] = step;
    // The run is not read again before its next call.
    Object.assign(run, totals, step.kind !== "fault" && { stepRetries: 0 });
    const taken = { next: "continue", keepsLease: true, step, privateData, totals, beforeWrite, afterWrite } as const;
    return (await recordOutcome(lease, taken, clock())) !== null;
  }

  async function close(
    position: number,
    { toJsonParts }: InnerCall,
    step: InnerStep,
    { result, ...work }: Work & { result: ToolResult },
  ): Promise<InnerReply | Stop> {
    const parts = await toJsonParts(result);
    if (parts.length > 1 && (await beginStep(context, step))) await saveLaterParts(lease, step.index, parts);
    step.content.inner.replyBytes = parts.reduce((bytes, part) => bytes + Buffer.byteLength(part), 0);
    const finished = closeStep(context, step, { result: { ...result, text: trimToTokens(result.text, TRACE_TOKENS) } });
    calls[position] = finished;
    const saving = afterWriting(work, (tx) => saveReply(tx, { runId: run.id, index: step.index, parts }));
    return (await record(finished, saving)) ? judged(finished, parts) : leaseLost();
  }

  function open({ fingerprint }: InnerCall, next: NextCall): InnerStep {
    const step = openStep(context, next);
    const inner = { fingerprint, argumentBytes: Buffer.byteLength(JSON.stringify(next.call)), replyBytes: 0 };
    return { ...step, parentIndex, content: { ...step.content, inner } };
  }

  /** It is recorded only once it is answered, since asking again after a crash does no harm. */
  async function ask(position: number, asked: InnerCall, question: Question): Promise<InnerReply | Stop> {
    const step = open(asked, { index: steps.length, call: callOf(asked, steps.length), wasCutOff: false });
    step.content.inner.isModelCall = true;
    const outcome = await putToModel(context, question);
    if ("result" in outcome) return close(position, asked, { ...step, ...outcome.usage }, outcome);
    const { step: fault, totals, ...stop } = outcome;
    return !fault || (await record({ ...fault, parentIndex }, { totals })) ? { stop } : leaseLost();
  }

  /** Asked on a replay too, since a crash may have come before a verdict was recorded. */
  function judged(step: ToolStep, parts: string[]): InnerReply | Stop {
    const verdict = afterStep(context, step, { next: "continue" });
    return verdict.next === "continue" ? { parts, settledAt: Number(step.finishedAt) } : { stop: verdict };
  }

  async function make(position: number, asked: InnerCall): Promise<InnerReply | Stop> {
    // A context of its own, so that extensions read their state afresh, as for any step.
    const own: StepContext = { ...context, isInScript: true };
    own.privateData.checkRedirect = undefined;
    const offered = await offerWithin(own);
    const tools = offered.tools.map((tool) => (tool.name === asked.name && asked.replacement?.(own)) || tool);
    const stored = calls[position];
    const index = stored?.index ?? steps.length;
    // The stored one is what an approver has seen.
    const call = stored?.content.call ?? (await readCall(callOf(asked, index), tools));
    const next = { index, call, wasCutOff: stored !== undefined && !stored.content.inner?.isWaiting };
    const step = open(asked, next);

    const isOffered = next.wasCutOff || tools.some(({ name }) => name === call.name);
    let begun: (() => Promise<unknown>) | undefined;
    async function begin(effect: Effect): Promise<boolean> {
      noteEffect(step, effect);
      if (step.content.writes || asked.replacement) return beginStep(own, step);
      begun = beginIfSlow(own, step);
      return true;
    }
    const outcome: CallOutcome = isOffered
      ? await callTool(own, { ...offered, tools }, next, begin).finally(() => begun?.())
      : { result: withNote(noSuchTool(call.name, tools), offered) };
    if ("callInTransaction" in outcome) throw new Error(`${call.name} can't be an inner call.`);
    if ("result" in outcome) return close(position, asked, step, outcome);
    if (outcome.next !== "wait") return { stop: outcome };
    // An approval belongs to a step's index, so the call takes that index now, and no other can use the approval.
    step.content.inner.isWaiting = true;
    calls[position] = step;
    return (await record(step)) ? { stop: outcome } : leaseLost();
  }

  return {
    calls,
    async call(position, asked) {
      const stored = calls[position];
      if (stored && stored.content.inner?.fingerprint !== asked.fingerprint) return "diverged";
      if (!stored?.content.result) return asked.question ? ask(position, asked, asked.question) : make(position, asked);
      const parts = await loadReply(run.id, stored.index);
      return parts === null ? leaseLost() : judged(stored, parts);
    },
  };
}
