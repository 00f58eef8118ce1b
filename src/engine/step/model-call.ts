import { costOf, type ModelConfig, type Usage } from "@/agent/model";
import type { ModelFault } from "@/agent/model-faults";
import { ModelGate } from "@/agent/model-gate";
import type { Turn, TurnRequest } from "@/agent/model-turn";
import { askModel } from "@/agent/thread/ask";
import type { Step } from "@/ledger/steps";
import { storable } from "@/ledger/storable";
import { asQuote, ownText } from "@/lib/quote";
import { processWide } from "@/server/process-wide";
import { askPermit, type CallEnd } from "./model-budget";
import { verdictOnFault } from "./model-verdicts";
import type { Outcome } from "./outcome";
import { onTheClock, type StepContext } from "./step-context";

const DEFAULT_PAUSE_MS = 1000;
const NO_USAGE: Usage = { inputTokens: null, outputTokens: null };
const CALL_KINDS = ["model", "summary", "check"];

export type ModelCall = {
  model: ModelConfig;
  hasFallback: boolean;
  /** Called once the model has room, so that the time that it is told is true. */
  request(now: Date): Promise<Omit<TurnRequest, "model" | "signal">>;
  /** Not called for a turn that broke off, which is a fault. */
  conclude(turn: Turn, times: { startedAt: Date; finishedAt: Date }): Outcome | Promise<Outcome>;
};

/**
 * One call, within the model's cap, the run's timeout and every budget. A fault becomes a retry, a fallback or a
 * failure.
 */
export async function callModel(context: StepContext, call: ModelCall): Promise<Outcome> {
  const { lease, run } = context;
  const { model } = call;
  const gate = processWide(`gate ${model.id ?? model.name} ${model.maxCalls}`, () => new ModelGate(model.maxCalls));
  const leave = await gate.enter(`${run.workspaceId}/${run.taskId ? "tasks" : "chat"}`, lease.signal);
  try {
    return await callWithinBudget(context, call, gate);
  } finally {
    leave();
  }
}

async function callWithinBudget(context: StepContext, call: ModelCall, gate: ModelGate): Promise<Outcome> {
  const { model } = call;
  const startedAt = context.clock();
  const request = await call.request(startedAt);
  const permit = await askPermit(context, model, request);
  if ("next" in permit) return permit;
  const { maxOutputTokens, cutShort } = permit;

  function faultStep(
    error: string,
    { text, usage }: Pick<Turn, "text" | "usage"> = { text: "", usage: NO_USAGE },
  ): Step {
    const times = { startedAt, finishedAt: context.clock() };
    return {
      kind: "fault",
      index: context.steps.length,
      name: model.name,
      content: { text, error },
      ...times,
      ...usage,
    };
  }

  let end: CallEnd = "unbilled";
  let hasBegun = false;
  async function ask(signal: AbortSignal): Promise<Outcome> {
    [end, hasBegun] = ["cutOff", true];
    const reply = storable(await askModel({ ...request, model, signal, maxOutputTokens }));
    if ("fault" in reply) {
      if (reply.wasRefused) end = "unbilled";
      return { ...outcomeOfFault(context, call, gate, reply.fault), step: faultStep(reply.fault.detail) };
    }
    const { turn } = reply;
    end = turn;
    const totals = totalsAfter(context, turn, model);
    if (turn.ending.kind === "broken") {
      const detail = asQuote(turn.ending.detail);
      const outcome = outcomeOfFault(context, call, gate, {
        passing: true,
        rateLimited: false,
        retryAfterMs: null,
        detail,
      });
      return {
        ...outcome,
        step: faultStep(detail, turn),
        totals: turn.usage.inputTokens === null ? undefined : totals,
      };
    }
    gate.speedUp();
    const outcome = await call.conclude(turn, { startedAt, finishedAt: context.clock() });
    const blamesCap = outcome.next === "fail" && turn.ending.kind === "length";
    return blamesCap ? { ...outcome, totals, reason: cutShort ?? outcome.reason } : { ...outcome, totals };
  }

  try {
    const outcome = await onTheClock(context, ask);
    const hasTimedOut = hasBegun && outcome.next === "fail" && !outcome.step;
    return hasTimedOut ? { ...outcome, step: faultStep("The run reached its timeout during this call.") } : outcome;
  } finally {
    await permit.settle(end);
  }
}

function outcomeOfFault(
  { run, clock }: StepContext,
  { model, hasFallback }: ModelCall,
  gate: ModelGate,
  fault: ModelFault,
): Outcome {
  if (fault.passing && fault.rateLimited) gate.slowDown(fault.retryAfterMs ?? DEFAULT_PAUSE_MS);
  const verdict = verdictOnFault(fault, { model, retries: run.stepRetries, jitter: Math.random() }, clock());
  if (verdict.next !== "fail" || !hasFallback) return verdict;
  const values = { model: ownText(model.name) };
  return { next: "fallBack", reason: { code: "onFallback", values, quote: fault.detail } };
}

/** A total is unknown once any call's part of it is. */
function totalsAfter({ run, steps }: StepContext, { usage }: Turn, model: ModelConfig): Outcome["totals"] {
  const isFirstCall = !steps.some(({ kind, inputTokens }) => CALL_KINDS.includes(kind) || inputTokens !== null);
  const add = (total: number | null, more: number | null): number | null => {
    if (isFirstCall) return more;
    return total === null || more === null ? null : total + more;
  };
  return {
    inputTokens: add(run.inputTokens, usage.inputTokens),
    outputTokens: add(run.outputTokens, usage.outputTokens),
    costUsd: add(run.costUsd, costOf(usage, model)),
  };
}
