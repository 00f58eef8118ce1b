import fc from "fast-check";
import { expect, it } from "vitest";
import { estimateTokens, trimEvenly, trimToTokens } from "@/agent/tokens";
import { fitContext } from "@/engine/step/context-window";

const text = fc
  .tuple(fc.constantFrom("word ", "字", "😀"), fc.oneof(fc.nat(50), fc.nat(30_000)))
  .map(([unit, count]) => unit.repeat(count));

function stepsFor(turns: string[][]) {
  const steps = [];
  for (const [turn, results] of turns.entries()) {
    const calls = results.map((result, n) => ({
      id: `${turn}.${n}`,
      name: "fetch",
      input: { body: result.slice(0, 3000) },
    }));
    steps.push({ kind: "model", index: steps.length, content: { text: "", toolCalls: calls } });
    for (const [n, call] of calls.entries()) {
      steps.push({
        kind: "tool",
        index: steps.length,
        content: { call, result: { text: results[n], isError: false } },
      });
    }
  }
  return steps;
}

const textOf = ({ content }) =>
  typeof content === "string"
    ? content
    : content.map((part) => part.text ?? part.output?.value ?? JSON.stringify(part.input)).join("");

it("always reaches a request that fits the window, holds the prompt whole and answers every tool call", () => {
  const turns = fc.array(fc.array(text, { minLength: 1, maxLength: 3 }), { maxLength: 5 });
  const property = fc.property(
    fc.integer({ min: 2000, max: 40_000 }),
    text,
    fc.array(text, { maxLength: 50 }),
    turns,
    text,
    (windowTokens, prompt, said, results, summary) => {
      const history = said.map((words, n) => ({
        position: BigInt(n + 1),
        role: n % 2 ? "assistant" : "user",
        text: words,
      }));
      const sources = {
        windowTokens,
        fixedTokens: 500,
        prompt,
        conversationSummary: null,
        history,
        steps: stepsFor(results),
      };

      let plan = fitContext(sources);
      for (let summaries = 0; plan.kind === "summarise"; summaries += 1) {
        expect(summaries).toBeLessThan(2);
        expect(500 + estimateTokens(prompt) + estimateTokens(plan.material)).toBeLessThan(windowTokens);
        const { covers } = plan;
        if ("throughStep" in covers)
          sources.steps.push({ kind: "summary", index: sources.steps.length, content: { text: summary, ...covers } });
        else
          Object.assign(sources, {
            conversationSummary: summary,
            history: history.filter(({ position }) => position > covers.throughPosition),
          });
        plan = fitContext(sources);
      }

      if (plan.kind === "tooLong") {
        expect(500 + estimateTokens(prompt)).toBeGreaterThan(windowTokens * 0.8);
        return;
      }
      expect(plan.messages.reduce((total, message) => total + estimateTokens(textOf(message)), 500)).toBeLessThan(
        windowTokens,
      );
      expect(plan.messages.findLast(({ role }) => role === "user").content).toBe(prompt);
      const parts = plan.messages.flatMap(({ content }) => (typeof content === "string" ? [] : content));
      const ids = (type: string) => parts.filter((part) => part.type === type).map((part) => part.toolCallId);
      expect(ids("tool-result")).toEqual(ids("tool-call"));
    },
  );
  fc.assert(property, { seed: 3, numRuns: 200 });
});

it("trims within the budget, never through a character, and says that it did", () => {
  const property = fc.property(text, fc.nat(2000), (whole, tokens) => {
    const trimmed = trimToTokens(whole, tokens);
    expect(estimateTokens(trimmed)).toBeLessThanOrEqual(tokens);
    expect(trimmed.isWellFormed()).toBe(true);
    expect(trimmed === whole || trimmed === "" || trimmed.includes("Trimmed")).toBe(true);
  });
  fc.assert(property, { seed: 3 });
});

it("takes what it must from long texts and leaves short ones whole", () => {
  const [short, ...long] = trimEvenly(["Short", "a".repeat(9000), "b".repeat(6000)], 1002);
  expect([short, ...long.map(estimateTokens)]).toEqual(["Short", 500, 500]);
});
