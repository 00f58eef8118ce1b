import type { Reason } from "@/i18n/reasons";
import type { LockedTx } from "@/ledger/lock";
import type { RunTotals, Transition, WrittenRun } from "@/ledger/progress";
import type { Step } from "@/ledger/steps";
import type { Transaction } from "@/server/database/client";
import type { ToolResult } from "./tool";

/** What becomes of the run after a step. */
export type Verdict =
  | Transition
  /** With no answer, the run is quiet. */
  | { next: "succeed"; answer: string | null; reason?: Reason }
  /** There was no reason to call the model. The run is quiet, and leaves nothing in a conversation. */
  | { next: "idle"; reason: Reason }
  | { next: "fail"; reason: Reason; partialAnswer?: string };

// Work that commits with the step, or not at all.

/** It makes the step take the queue's lock. What it returns overrides the outcome. */
type BeforeWrite = (tx: LockedTx) => Promise<Outcome | undefined>;
/** `verdict` is the one that was recorded, which a later extension may have changed. */
type AfterWrite = (tx: Transaction, run: WrittenRun, verdict: Verdict) => Promise<void> | void;

/** What goes with a verdict or a call's result. */
type Effects = {
  /** How much of the run's timeout it used. */
  activeMs?: number;
  beforeWrite?: BeforeWrite[];
  afterWrite?: AfterWrite[];
};

/** What one step came to. */
export type Outcome = Verdict &
  Effects & {
    step?: Step;
    /** What the model said in a turn that doesn't end the run. A chat keeps it. */
    remark?: string;
    totals?: RunTotals;
    /** The conversation's new summary. `replaces` is where its context began when the summary was asked for. */
    summary?: { text: string; replaces: bigint; throughPosition: bigint };
  };

export type Success = Outcome & { next: "succeed" };
export type Failure = Outcome & { next: "fail" };

export type CallResult = {
  result: ToolResult;
  /** The timeout and the cap on turns count afresh after it. */
  resetsLimits?: boolean;
};

/** What one tool call came to. With a verdict it has no result: it has to wait, or it ran out of time. */
export type CallOutcome = Effects &
  (
    | CallResult
    | Verdict
    /** The call is made inside its step's own transaction, so a crash can neither lose it nor repeat it. */
    | { callInTransaction(tx: LockedTx): Promise<CallResult> }
  );

export function beforeWriting<Kind extends Effects>(outcome: Kind, work: BeforeWrite): Kind {
  return { ...outcome, beforeWrite: [...(outcome.beforeWrite ?? []), work] };
}

export function afterWriting<Kind extends Effects>(outcome: Kind, work: AfterWrite): Kind {
  return { ...outcome, afterWrite: [...(outcome.afterWrite ?? []), work] };
}

/** Vetoes the model's answer, and gives it another turn with `feedback`. Null if the step was no turn of the model's. */
export function sendBack(outcome: Success, feedback: string): Outcome | null {
  const { step, answer } = outcome;
  if (step?.kind !== "model") return null;
  return {
    ...outcome,
    next: "continue",
    remark: answer ?? "",
    step: { ...step, content: { ...step.content, feedback } },
  };
}

/** Vetoes the model's answer, and keeps it in the conversation. */
export function failWith(outcome: Success, reason: Reason): Outcome {
  return { ...outcome, next: "fail", reason, partialAnswer: outcome.answer ?? undefined };
}
