import type { StepExtension } from "@/agent/extension";
import { failWith } from "@/agent/outcome";
import { callsTo, withStep } from "@/ledger/read-steps";
import type { Step } from "@/ledger/steps";
import { ownText } from "@/lib/quote";
import { rulesOf } from "../run-rules";
import { resumedSteps } from "../server/resumed";
import { takeCheckStep } from "../server/success-check";

const notCalled = (tools: string[], steps: Step[]): string[] =>
  tools.filter((name) => callsTo(name, steps).length === 0);

/** A task's own idea of success: tools that must be called, and a sentence that a model checks. */
export const successRules: StepExtension = {
  name: "success",

  async prompt(context) {
    const { tools = [], sentence } = rulesOf(context.run).success ?? {};
    const required = notCalled(tools, await resumedSteps(context));
    return {
      situation: [
        required.length > 0 && `The run counts as a success only if it calls: ${required.join(", ")}.`,
        sentence && `The run counts as a success only if this holds: ${sentence}`,
      ],
    };
  },

  beforeTurn(context) {
    const last = context.steps.findLast(({ kind }) => kind !== "fault");
    return last?.kind === "model" && last.content.awaitsCheck
      ? takeCheckStep(context, last.content.text.trim())
      : undefined;
  },

  async beforeFinish(context, outcome) {
    const { step, answer } = outcome;
    const { tools = [], sentence } = rulesOf(context.run).success ?? {};
    const missing = notCalled(tools, [...(await resumedSteps(context)), ...withStep(context.steps, step)]);
    if (missing.length > 0)
      return failWith(outcome, { code: "toolsNotCalled", values: { tools: ownText(missing.join(", ")) } });
    if (!sentence || answer === null || step?.kind !== "model") return outcome;
    return { ...outcome, next: "continue", step: { ...step, content: { ...step.content, awaitsCheck: true } } };
  },
};
