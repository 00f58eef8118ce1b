import { checkUrl } from "@/features/integrations/server/web/check-url";
import { judgePrecheck } from "@/features/runs/precheck";
import { type Precheck, rulesOf } from "@/features/runs/run-rules";
import { memoryOf } from "@/features/tasks/server/memory";
import type { PrecheckStep } from "@/ledger/steps";
import { asQuote, ownText } from "@/lib/quote";
import type { Outcome } from "./outcome";
import { onTheClock, type StepContext } from "./step-context";

/** Looks at the task's URL, and lets the model run only if there is a reason to. A test run goes on regardless. */
export async function takePrecheckStep(context: StepContext): Promise<Outcome> {
  const { run, clock } = context;
  const { url, runWhen } = rulesOf(run).precheck as Precheck;
  const seen = (await memoryOf(run))?.fingerprint ?? null;
  const startedAt = clock();

  return onTheClock(context, async (signal) => {
    const look = await checkUrl(url, run.workspaceId, signal);
    const finding = judgePrecheck(runWhen, look, seen);
    const step: PrecheckStep = {
      kind: "precheck",
      index: 0,
      name: new URL(url).host,
      content: { text: `${look.detail} (${finding})`, fingerprint: look.fingerprint },
      startedAt,
      finishedAt: clock(),
      inputTokens: null,
      outputTokens: null,
    };
    if (finding === "unreadable") {
      return { next: "fail", reason: { code: "precheckFailed", quote: asQuote(look.detail) }, step };
    }
    if (finding === "unwatchable" && look.lack) {
      return { next: "fail", reason: { code: "precheckUnwatchable", values: { lack: ownText(look.lack) } }, step };
    }
    if (finding === "changed" || finding === "down" || run.origin === "test") return { next: "continue", step };
    return { next: "idle", reason: { code: finding === "up" ? "precheckUp" : "precheckUnchanged" } };
  });
}
