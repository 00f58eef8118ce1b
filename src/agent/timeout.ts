import { ENDED } from "@/lib/ended";
import type { StepContext } from "./extension";
import type { Verdict } from "./outcome";

/**
 * Runs `work` on what is left of the run's timeout. Only time in here counts towards it. The wait ends with the
 * signal even if the work ignores it, so that nothing can hang a run.
 */
export async function withinTimeout<Done>(
  { run, lease }: StepContext,
  work: (signal: AbortSignal) => Promise<Done>,
): Promise<(Done | Verdict) & { activeMs?: number }> {
  const seconds = run.timeoutSeconds ?? 0;
  const timedOut: Verdict = { next: "fail", reason: { code: "timedOut", values: { seconds } } };
  const leftMs = seconds * 1000 - run.activeMs;
  if (leftMs <= 0) return timedOut;
  lease.signal.throwIfAborted();

  const began = performance.now();
  const call = new AbortController();
  const abort = (): void => call.abort(ENDED);
  const timer = setTimeout(abort, leftMs);
  lease.signal.addEventListener("abort", abort);
  try {
    const aborted = new Promise<Verdict>((resolve) => call.signal.addEventListener("abort", () => resolve(timedOut)));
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
