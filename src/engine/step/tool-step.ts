import { checkInput, noSuchTool } from "@/agent/read-call";
import { failure, type Tool, type ToolResult } from "@/agent/tool";
import { whyShut } from "@/features/plans/gate";
import { planToolNamed } from "@/features/plans/plan-tools";
import { markBegun } from "@/ledger/progress";
import type { ToolStep } from "@/ledger/steps";
import { AppError } from "@/lib/errors";
import { asQuote } from "@/lib/quote";
import { announceChange } from "@/server/changes";
import { describeError } from "@/server/describe-error";
import { endsQuietly, isLooping, LOOP_CALLS, laterCalls, type NextStep } from "./journal";
import type { Outcome } from "./outcome";
import { permitFor, type Stop } from "./permit";
import { callPlanTool, notingWrite } from "./plan-calls";
import { onTheClock, type StepContext } from "./step-context";

const UNKNOWN_OUTCOME =
  "The server stopped during this call, so its outcome is unknown. It was not repeated. Check before you repeat it.";

/** Null if the lease was lost before the call could begin. */
export async function takeToolStep(context: StepContext, next: NextStep & { kind: "tool" }): Promise<Outcome | null> {
  const { run, steps, lease, clock, seat } = context;
  const { index, call, wasCutOff } = next;
  const startedAt = steps[index]?.startedAt ?? clock();
  const begun: ToolStep = {
    kind: "tool",
    index,
    name: call.name,
    content: steps[index]?.kind === "tool" ? steps[index].content : { call, writes: false },
    startedAt,
    finishedAt: null,
    inputTokens: null,
    outputTokens: null,
  };

  function finished(result: ToolResult): Outcome {
    const step = { ...begun, content: { ...begun.content, result }, finishedAt: clock() };
    if (result.ends === "failed") {
      return { next: "fail", reason: { code: "reportedFailure", quote: asQuote(result.text) }, step };
    }
    if (endsQuietly([...steps.slice(0, index), step])) return { next: "succeed", answer: null, step };
    if (!isLooping([...steps.slice(0, index), step])) return { next: "continue", step };
    return { next: "fail", reason: { code: "loop", values: { calls: LOOP_CALLS }, quote: asQuote(call.name) }, step };
  }

  const planTool = seat && planToolNamed(call.name);
  if (planTool) return callPlanTool(context, { seat, tool: planTool, call, index }, finished);
  // Saying that the job can't be done is no work, and must stay possible.
  const refusal = seat && call.name !== "report_failure" && whyShut(seat, laterCalls(steps, index));
  if (refusal) return finished(failure(wasCutOff ? UNKNOWN_OUTCOME : refusal));

  const tool = context.tools.find(({ name }) => name === call.name);
  if (!tool) return finished(wasCutOff ? failure(UNKNOWN_OUTCOME) : noSuchTool(call.name, context.tools));
  const checked = await checkInput(tool, call);
  if (!("input" in checked)) return finished(checked);

  const effect = tool.effect(checked.input);
  if (wasCutOff && effect.kind !== "read") return finished(failure(UNKNOWN_OUTCOME));
  const stopped = (stop: Stop): Outcome => ("result" in stop ? finished(stop.result) : { next: "wait", ...stop });
  const { stop, redirects } = await permitFor(context, { index, call, tool, input: checked.input, effect });
  if (stop) return stopped(stop);
  let barred: URL | undefined;
  context.privateData.checkRedirect = (url, cookies) => {
    if (!redirects || redirects.mayFollow(url, cookies)) return;
    barred = url;
    throw new Error("The redirect needs approval.");
  };

  begun.content.writes = effect.kind !== "read";
  if (!wasCutOff && !(await markBegun(lease, begun))) return null;
  announceChange(run.workspaceId);
  const outcome = await onTheClock(context, async (signal) => {
    const result = await resultOf(tool, checked.input, signal);
    return finished(checked.note && !result.ends ? { ...result, text: `${checked.note}\n${result.text}` } : result);
  });
  // Only a read follows redirects, so it can be made again from the start once it is approved.
  if (barred && redirects) return { ...stopped(await redirects.stopAt(barred)), activeMs: outcome.activeMs };
  return effect.kind === "write"
    ? notingWrite(context, { tool: tool.name, scope: effect.scope ?? "" }, outcome)
    : outcome;
}

/** Whatever goes wrong becomes a result that the model can read and act on. */
async function resultOf(tool: Tool, input: unknown, signal: AbortSignal): Promise<ToolResult> {
  try {
    const result = await tool.run(input, signal);
    return typeof result === "string" ? { text: result, isError: false } : result;
  } catch (error) {
    if (!(error instanceof AppError)) return failure(error instanceof Error ? error.message : String(error));
    const { field, message } = describeError(error, "en");
    return failure(field ? `${field}: ${message}` : message);
  }
}
