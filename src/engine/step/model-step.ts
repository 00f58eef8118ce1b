import { toolTokens } from "@/agent/model-size";
import { readCall } from "@/agent/read-call";
import { estimateTokens } from "@/agent/tokens";
import { PLAN_TOOLS } from "@/features/plans/plan-tools";
import { rulesOf } from "@/features/runs/run-rules";
import type { Step } from "@/ledger/steps";
import { ownText } from "@/lib/quote";
import { settings } from "@/server/settings";
import { planContext, type SummaryPlan } from "./context";
import { loadHistory } from "./history";
import type { NextStep } from "./journal";
import { callModel, type ModelCall } from "./model-call";
import { chooseModel } from "./model-choice";
import { verdictOnTurn } from "./model-verdicts";
import type { Outcome } from "./outcome";
import { asRequest, loadPinned, SUMMARY_INSTRUCTIONS, systemPrompt } from "./prompt";
import type { StepContext } from "./step-context";

const TIME_STANDS_MS = 10 * 60_000;

/** A turn of the agent or, if its context would not fit, the summary that makes room for one. */
export async function takeModelStep(
  context: StepContext,
  { index, turnsTaken }: NextStep & { kind: "model" },
): Promise<Outcome> {
  const { run, lease, conversation, steps, seat } = context;
  const tools = seat ? [...context.tools, ...PLAN_TOOLS] : context.tools;
  const call = await chooseModel(context);
  if ("next" in call) return call;
  const { model, hasFallback } = call;
  if (turnsTaken >= settings().CARILLON_MAX_TURNS) {
    return { next: "fail", reason: { code: "tooManyTurns", values: { turns: turnsTaken } } };
  }

  const plannedAt = timeToTell(steps, context.clock());
  const [system, history, pinned, toolsSize] = await Promise.all([
    systemPrompt(context, plannedAt),
    loadHistory(context),
    loadPinned(context),
    toolTokens(tools, "usual"),
  ]);
  const plan = planContext({
    windowTokens: model.contextTokens,
    fixedTokens: Math.max(estimateTokens(system) + toolsSize, estimateTokens(SUMMARY_INSTRUCTIONS)),
    prompt: asRequest(context.prompt),
    pinned,
    conversationSummary: conversation.summary,
    history,
    steps,
  });
  if (plan.kind === "tooLong") {
    const values = { model: ownText(model.name), needed: plan.neededTokens, window: model.contextTokens };
    return { next: "fail", reason: { code: "promptTooLong", values } };
  }

  if (plan.kind === "summarise")
    return callModel(context, { ...call, ...summarising(context, plan, index, model.name) });
  let streamed = "";
  function onText(text: string): void {
    streamed = text;
    lease.setDraft(text);
  }
  const outcome = await callModel(context, {
    ...call,
    async request(now) {
      const told = timeToTell(steps, now);
      const current = minuteOf(told) === minuteOf(plannedAt) ? system : await systemPrompt(context, told);
      return { system: current, messages: plan.messages, tools, onText };
    },
    async conclude(turn, times) {
      const { text, ending, replay, usage } = turn;
      // Stored as read, so that approvals, effects and the trace all see the call that is made.
      const toolCalls = await Promise.all(turn.toolCalls.map((written) => readCall(written, tools)));
      const content = { text, toolCalls, replay, markup: ending.kind === "markup" ? ending.markup : undefined };
      return {
        ...verdictOnTurn(turn, { model: model.name, mayBeQuiet: Boolean(rulesOf(run).quiet), hasFallback, steps }),
        step: { kind: "model", index, name: model.name, content, ...times, ...usage },
      };
    },
  });
  return run.origin === "chat" ? keepingWhatWasShown(outcome, streamed.trim()) : outcome;
}

/** Someone has watched the text stream in, so it stays, whether the run goes on to its tools or fails here. */
function keepingWhatWasShown(outcome: Outcome, streamed: string): Outcome {
  const turn = outcome.step?.kind === "model" ? outcome.step.content : null;
  const beside = turn && (turn.toolCalls.length > 0 || turn.markup) ? turn.text.trim() : "";
  if (outcome.next !== "fail") return { ...outcome, remark: beside };
  return { ...outcome, partialAnswer: outcome.partialAnswer || (turn ? beside : streamed) };
}

const minuteOf = (instant: Date): number => Math.floor(+instant / 60_000);

/**
 * The time in the system prompt stands still for a while. Each change to that prompt costs the run the provider's
 * cache, and Anthropic's models their earlier thinking.
 */
function timeToTell(steps: Step[], now: Date): Date {
  const turns = steps.filter(({ kind }) => kind === "model").map(({ startedAt }) => startedAt);
  return [...turns, now].reduce((told, next) => (Math.abs(+next - +told) < TIME_STANDS_MS ? told : next));
}

function summarising(
  context: StepContext,
  plan: SummaryPlan,
  index: number,
  name: string,
): Pick<ModelCall, "request" | "conclude"> {
  const { material, maxTokens, covers } = plan;
  const length = `Use at most ${Math.ceil(maxTokens / 2)} words.`;
  const content = `# Current request\n${asRequest(context.prompt)}\n\n# Material to summarise\n${material}\n\n${length}`;
  return {
    request: async () => ({
      system: SUMMARY_INSTRUCTIONS,
      messages: [{ role: "user", content }],
      tools: [],
      onText() {},
    }),
    conclude(turn, times) {
      // Half a summary, or none, must not cost the run its memory, nor hold it at this step.
      const text = turn.ending.kind === "answer" ? turn.text : material;
      const step = { kind: "summary" as const, index, name, ...times, ...turn.usage };
      if ("throughStep" in covers) return { next: "continue", step: { ...step, content: { text, ...covers } } };
      const summary = { text, replaces: context.conversation.contextAfter, ...covers };
      return { next: "continue", step: { ...step, content: { text } }, summary };
    },
  };
}
