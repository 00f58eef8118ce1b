import fc from "fast-check";
import { it } from "vitest";
import { TARGETS } from "../../support/fuzz/targets";

// A taste of `npm run fuzz`, which also watches time and memory.
it.each(Object.keys(TARGETS))("the %s parser keeps its properties on spoilt input", async (name) => {
  const { inputs, check, isInThread } = TARGETS[name];
  const property = fc.asyncProperty(inputs, async (input) => void (await check(input)));
  await fc.assert(property, { seed: 1, numRuns: isInThread ? 5 : 20 });
});
