import { isDeepStrictEqual } from "node:util";
import type { StepContext } from "@/agent/extension";
import type { CallResult, Outcome, Verdict } from "@/agent/outcome";
import type { LockedTx } from "@/ledger/lock";
import { markBegun } from "@/ledger/progress";
import { withStep } from "@/ledger/read-steps";
import { type Step, type ToolStep, toStoredResult } from "@/ledger/steps";
import { asQuote } from "@/lib/quote";
import { announceChange } from "@/server/changes";
import { afterStep } from "./hooks";
import type { NextCall } from "./next-call";
import { callTool } from "./tool-call";
import type { Offer } from "./tools";

const LOOP_CALLS = 5;

/** One of the model's tool calls, as a step of the run. */
export async function takeToolStep(context: StepContext, offer: Offer, next: NextCall): Promise<Outcome> {
  const { run, steps, lease, clock } = context;
  const { index, call, wasCutOff } = next;
  const begun: ToolStep = {
    kind: "tool",
    index,
    name: call.name,
    content: steps[index]?.kind === "tool" ? steps[index].content : { call, writes: false },
    startedAt: steps[index]?.startedAt ?? clock(),
    finishedAt: null,
    inputTokens: null,
    outputTokens: null,
  };
  function finished({ result, resetsLimits }: CallResult): ToolStep {
    return {
      ...begun,
      content: { ...begun.content, result: toStoredResult(result), resetsLimits },
      finishedAt: clock(),
    };
  }

  const outcome = await callTool(context, offer, next, async (effect) => {
    begun.content.writes = effect.kind !== "read";
    if (!wasCutOff && !(await markBegun(lease, begun))) return false;
    announceChange(run.workspaceId);
    return true;
  });
  if ("next" in outcome) return outcome;
  const { activeMs, beforeWrite = [], afterWrite } = outcome;
  if ("result" in outcome) {
    const step = finished(outcome);
    return { ...afterStep(context, step, verdictOnCall(steps, step)), activeMs, beforeWrite, afterWrite };
  }
  // It is too late by then to ask the extensions about a success, so none of them judges this step.
  const makeCall = async (tx: LockedTx): Promise<Outcome> => {
    const step = finished(await outcome.callInTransaction(tx));
    return { ...verdictOnCall(steps, step), step };
  };
  return { next: "continue", activeMs, beforeWrite: [...beforeWrite, makeCall], afterWrite };
}

/** Fails a run whose last few calls were all the same, with the same result. Polling something that changes is no loop. */
function verdictOnCall(steps: Step[], step: ToolStep): Verdict {
  const latest = withStep(steps, step)
    .filter((made) => made.kind === "tool")
    .slice(-LOOP_CALLS)
    .map(({ content: { call, result } }) => [call.name, call.input, result?.text]);
  if (latest.length < LOOP_CALLS || !latest.every((call) => isDeepStrictEqual(call, latest[0])))
    return { next: "continue" };
  return { next: "fail", reason: { code: "loop", values: { calls: LOOP_CALLS }, quote: asQuote(step.name) } };
}
