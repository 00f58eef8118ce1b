import type { StepContext } from "@/agent/extension";
import type { CallResult } from "@/agent/outcome";
import type { Effect } from "@/agent/tool";
import { countOf } from "@/agent/words/count";
import { markBegun } from "@/ledger/progress";
import { type ToolStep, toStoredResult } from "@/ledger/steps";
import { announceChange } from "@/server/changes";
import { whenThereIsRoom } from "@/server/full-disk";
import { log } from "@/server/log";
import type { NextCall } from "./next-call";

// The step that records a tool call, before and after it is made.

const SLOW_MS = 100;

export function openStep({ steps, clock }: StepContext, { index, call, wasCutOff }: NextCall): ToolStep {
  const stored = steps[index];
  if (wasCutOff && stored?.kind === "tool") return stored;
  return {
    ...{ kind: "tool", index, name: call.name },
    content: { call, writes: false, ...(stored?.kind === "tool" && { edit: stored.content.edit }) },
    startedAt: clock(),
    finishedAt: null,
    inputTokens: null,
    outputTokens: null,
  };
}

export function noteEffect({ content }: ToolStep, { kind }: Effect): void {
  content.writes = kind !== "read";
  if (kind === "own") content.staysInSandbox = true;
}

/** Records that the call is about to act, and says whether the lease still holds. */
export async function beginStep({ run, lease }: StepContext, step: ToolStep): Promise<boolean> {
  const isHeld = await whenThereIsRoom(() => markBegun(lease, step), lease.signal);
  if (isHeld) announceChange(run.workspaceId);
  return isHeld;
}

/**
 * A read may be repeated, so it is recorded as begun only for the trace, and only if it lasts. Call what this returns,
 * and wait for that, before the step is written again.
 */
export function beginIfSlow(context: StepContext, step: ToolStep): () => Promise<unknown> {
  let written: Promise<unknown> | undefined;
  const timer = setTimeout(() => {
    written = beginStep(context, step).catch((err) => log.warn({ err }, "Could not record that a call has begun"));
  }, SLOW_MS);
  return async () => {
    clearTimeout(timer);
    await written;
  };
}

export function closeStep({ clock }: StepContext, step: ToolStep, { result, resetsLimits }: CallResult): ToolStep {
  const stored = { ...toStoredResult(result), count: countOf(result) };
  return { ...step, content: { ...step.content, result: stored, resetsLimits }, finishedAt: clock() };
}
