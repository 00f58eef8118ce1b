import { saysNoNews } from "@/agent/no-news";
import { isRecord } from "@/agent/schema-forms";
import { rulesOf } from "@/features/runs/run-rules";
import { NOTHING_TO_REPORT, WRITE_NOTES } from "@/features/runs/tools";
import type { Step } from "@/ledger/steps";
import { asQuote, ownText } from "@/lib/quote";
import type { Outcome } from "./outcome";
import { isOvertaken, resumedSteps } from "./resumed";
import type { StepContext } from "./step-context";

/** Holds a run that is about to succeed to its task's idea of success, and gathers what it hands on to the next. */
export async function heldToRules({ run, steps: earlier }: StepContext, outcome: Outcome): Promise<Outcome> {
  if (outcome.next !== "succeed") return outcome;
  const { step, answer } = outcome;
  const own = step ? [...earlier.slice(0, step.index), step] : earlier;
  const steps = [...(await resumedSteps(run)).flat(), ...own];
  const { tools = [], sentence } = rulesOf(run).success ?? {};

  const missing = notCalled(tools, steps);
  if (missing.length > 0) {
    const reason = { code: "toolsNotCalled", values: { tools: ownText(missing.join(", ")) } } as const;
    return { ...outcome, next: "fail", reason, partialAnswer: answer ?? undefined };
  }
  if (sentence && answer !== null && step?.kind === "model") {
    return { ...outcome, next: "continue", step: { ...step, content: { ...step.content, awaitsCheck: true } } };
  }

  const remembered = (await isOvertaken(run)) ? own : steps;
  const written = callsTo(WRITE_NOTES, remembered).at(-1) as { notes: string } | undefined;
  const fingerprint = remembered.find((step) => step.kind === "precheck")?.content.fingerprint;
  const heldBack = answer === null ? closingWords(own) : "";
  const reason = heldBack ? ({ code: "textHeldBack", quote: asQuote(heldBack) } as const) : undefined;
  return { ...outcome, reason, memory: { notes: written?.notes, fingerprint } };
}

/** What the model said once its work was done. In a quiet run nobody is sent it, though it may be news. */
function closingWords(steps: Step[]): string {
  const turns = steps.filter((step) => step.kind === "model").map(({ content }) => content);
  const goesOnWorking = ({ toolCalls }: (typeof turns)[number]): boolean =>
    toolCalls.some(({ name }) => name !== WRITE_NOTES) && !toolCalls.some(({ name }) => name === NOTHING_TO_REPORT);
  const closing = turns.slice(turns.findLastIndex(goesOnWorking) + 1);
  const said = closing.flatMap(({ text, toolCalls }) => [
    text,
    // The tool has no arguments, but some models put their words there.
    ...toolCalls.flatMap(({ name, input }) =>
      name === NOTHING_TO_REPORT && isRecord(input) ? Object.values(input) : [],
    ),
  ]);
  return said.filter((text) => typeof text === "string" && text.trim() && !saysNoNews(text)).join("\n\n");
}

export function notCalled(tools: string[], steps: Step[]): string[] {
  return tools.filter((name) => callsTo(name, steps).length === 0);
}

/** The arguments of each call to the tool that did not fail. People type its name in any letter case. */
function callsTo(tool: string, steps: Step[]): unknown[] {
  return steps.flatMap((step) =>
    step.kind === "tool" && step.name.toLowerCase() === tool.toLowerCase() && step.content.result?.isError === false
      ? [step.content.call.input]
      : [],
  );
}
