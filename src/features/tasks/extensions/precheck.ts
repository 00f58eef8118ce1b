import type { StepContext, StepExtension } from "@/agent/extension";
import type { Outcome } from "@/agent/outcome";
import { withinTimeout } from "@/agent/timeout";
import { markUntrusted } from "@/agent/untrusted";
import { checkUrl } from "@/features/integrations/server/web/check-url";
import { judgePrecheck } from "@/features/runs/precheck";
import { type Precheck, rulesOf } from "@/features/runs/run-rules";
import { resumedSteps } from "@/features/runs/server/resumed";
import type { PrecheckStep } from "@/ledger/steps";
import { asQuote, ownText } from "@/lib/quote";
import { memoryOf } from "../server/memory";

export const precheck: StepExtension = {
  name: "precheck",

  beforeTurn(context) {
    const { precheck, resumes } = rulesOf(context.run);
    // A resumed run's pre-check has been passed before.
    return precheck && !resumes && context.steps.length === 0 ? takePrecheckStep(context, precheck) : undefined;
  },

  async prompt(context) {
    const look = [...(await resumedSteps(context)), ...context.steps].find((step) => step.kind === "precheck");
    const url = rulesOf(context.run).precheck?.url;
    return { input: [look && `A look at ${url} started this run. It gave:\n${markUntrusted(look.content.text)}`] };
  },
};

/** Looks at the task's URL, and lets the model run only if there is a reason to. A test run goes on regardless. */
async function takePrecheckStep(context: StepContext, { url, runWhen }: Precheck): Promise<Outcome> {
  const { run, clock } = context;
  const seen = (await memoryOf(run))?.fingerprint ?? null;
  const startedAt = clock();

  return withinTimeout(context, async (signal): Promise<Outcome> => {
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
