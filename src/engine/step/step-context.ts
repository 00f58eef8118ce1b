import type { Actor } from "@/access/actor";
import type { Tool } from "@/agent/tool";
import type { Seat } from "@/features/plans/gate";
import type { Agent, Conversation, Message, Run } from "@/generated/prisma/client";
import type { Lease } from "@/ledger/leases";
import type { Step } from "@/ledger/steps";
import type { PrivateData } from "@/lib/private-data";
import type { Outcome } from "./outcome";

export type StepContext = {
  clock: () => Date;
  lease: Lease;
  run: Run;
  owner: Actor;
  agent: Agent;
  conversation: Conversation;
  prompt: Message;
  steps: Step[];
  tools: Tool[];
  missingTools: string[];
  privateData: PrivateData;
  /** Null if the run has nothing to do with plans. */
  seat: Seat | null;
};

/**
 * Runs `work` on what is left of the run's timeout. Only time in here counts towards it. The wait ends with the
 * signal even if the work ignores it, so that nothing can hang a run.
 */
export async function onTheClock(
  { run, lease }: StepContext,
  work: (signal: AbortSignal) => Promise<Outcome>,
): Promise<Outcome> {
  const seconds = run.timeoutSeconds ?? 0;
  const timedOut: Outcome = { next: "fail", reason: { code: "timedOut", values: { seconds } } };
  const leftMs = seconds * 1000 - run.activeMs;
  if (leftMs <= 0) return timedOut;
  lease.signal.throwIfAborted();

  const began = performance.now();
  const call = new AbortController();
  const abort = (): void => call.abort();
  const timer = setTimeout(abort, leftMs);
  lease.signal.addEventListener("abort", abort);
  try {
    const aborted = new Promise<Outcome>((resolve) => call.signal.addEventListener("abort", () => resolve(timedOut)));
    const outcome = await Promise.race([aborted, work(call.signal)]);
    lease.signal.throwIfAborted();
    return { ...outcome, activeMs: Math.round(performance.now() - began) };
  } finally {
    clearTimeout(timer);
    lease.signal.removeEventListener("abort", abort);
    // Closes a stream that was left part-way.
    abort();
  }
}
