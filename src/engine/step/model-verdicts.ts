import { cutShort, MAX_TURN_CALLS, MAX_TURN_CHARS, type ModelConfig } from "@/agent/model";
import type { ModelFault, PermanentCause } from "@/agent/model-faults";
import type { Turn } from "@/agent/model-turn";
import type { Verdict } from "@/agent/outcome";
import type { Reason } from "@/i18n/reasons";
import type { Step } from "@/ledger/steps";
import { ownText } from "@/lib/quote";

const BACKOFF_MS = [1000, 3000, 9000];
const MARKUP_ATTEMPTS = 3;
const ATTEMPTS = BACKOFF_MS.length + 1;
// A run holds its conversation while it waits to retry.
const LONGEST_WAIT_MS = 15 * 60_000;

const PERMANENT_REASONS: Record<PermanentCause, Reason["code"]> = {
  badKey: "modelBadKey",
  noQuota: "modelNoQuota",
  unknownModel: "modelUnknown",
  overflow: "modelOverflow",
  refused: "modelRefused",
  privateAddress: "modelPrivateAddress",
  tooLong: "modelTooLong",
};

type Setting = { model: string; hasFallback: boolean; steps: Step[] };

export function verdictOnTurn({ text, toolCalls, ending }: Turn, { model, hasFallback, steps }: Setting): Verdict {
  switch (ending.kind) {
    case "calls":
      return { next: "continue" };
    case "answer":
      return { next: "succeed", answer: text };
    case "markup": {
      const earlier = steps.filter((step) => step.kind === "model").slice(1 - MARKUP_ATTEMPTS);
      const misses = 1 + earlier.filter((step) => step.name === model && step.content.markup).length;
      if (misses < MARKUP_ATTEMPTS) return { next: "continue" };
      const values = { model: ownText(model) };
      if (hasFallback) return { next: "fallBack", reason: { code: "onFallback", values } };
      return { next: "fail", reason: { code: "modelWritesCalls", values: { ...values, attempts: MARKUP_ATTEMPTS } } };
    }
    case "length":
    case "content-filter":
      // Text beside a tool call is not the result. A call cut off at the output limit would only be cut off again.
      return { next: "fail", reason: cutShort(model, ending.kind), partialAnswer: toolCalls.length > 0 ? "" : text };
    default:
      return { next: "fail", reason: { code: "emptyAnswer" } };
  }
}

/** `jitter`, from 0 to 1, spreads out the retries of runs that failed together. */
type Attempt = { model: ModelConfig; retries: number; jitter: number };

export function verdictOnFault(fault: ModelFault, { model, retries, jitter }: Attempt, now: Date): Verdict {
  // `source` decides whether the advice names a variable or a settings page.
  const values = { model: ownText(model.name), source: ownText(model.id ? "workspace" : "instance") };
  const quote = fault.detail;
  if (!fault.passing) {
    const limits = fault.cause === "tooLong" && { characters: MAX_TURN_CHARS, calls: MAX_TURN_CALLS };
    return { next: "fail", reason: { code: PERMANENT_REASONS[fault.cause], values: { ...values, ...limits }, quote } };
  }

  const backoffMs = BACKOFF_MS[retries];
  if (backoffMs === undefined) {
    return { next: "fail", reason: { code: "modelUnavailable", values: { ...values, attempts: ATTEMPTS }, quote } };
  }
  const waitMs = Math.ceil(Math.max(backoffMs * (1 + jitter / 4), fault.retryAfterMs ?? 0));
  if (waitMs > LONGEST_WAIT_MS) {
    return {
      next: "fail",
      reason: { code: "modelAsksLongWait", values: { ...values, seconds: Math.ceil(waitMs / 1000) }, quote },
    };
  }
  const reason: Reason = {
    code: "modelRetrying",
    values: { ...values, attempt: retries + 2, attempts: ATTEMPTS },
    quote,
  };
  return { next: "retry", at: new Date(+now + waitMs), reason };
}
