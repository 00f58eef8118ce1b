import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { compareBytes, fromBytes, joinBytes, splitBytes, toBytes } from "@/features/sandbox/server/shell/bytes";
import { hasGnuTools, runInBash, runInSandbox, type Trial, trialsFor } from "../../support/shell-scripts";

const SEEDS = Array.from({ length: Number(process.env.SHELL_SEEDS ?? 1) }, (_, index) => index + 1);
const TRIALS_PER_SEED = 250;

const piece = fc.oneof(
  fc.uint8Array({ maxLength: 4 }),
  fc.string({ unit: "binary", maxLength: 3 }).map((text) => Buffer.from(text)),
  fc.constantFrom("efbbbf", "eda080", "edae80", "e08080", "f4908080", "f3b08080").map((hex) => Buffer.from(hex, "hex")),
);
const bytes = fc.array(piece).map((pieces) => Buffer.concat(pieces));

it("holds any bytes in a string, and orders strings as their bytes", () => {
  const holds = fc.property(bytes, bytes, (first, second) => {
    const [a, b] = [fromBytes(first), fromBytes(second)];
    expect(toBytes(a + b).equals(Buffer.concat([first, second]))).toBe(true);
    expect([splitBytes(a).length, joinBytes(splitBytes(a))]).toEqual([first.length, a]);
    expect(Math.sign(compareBytes(a, b))).toBe(Buffer.compare(first, second));
  });
  fc.assert(holds, { seed: 1, numRuns: 500 });
});

it("gives read, mapfile and a loop over names the text as it is", async () => {
  const trial = (script: string): Trial => ({ script, encoding: "UTF-8", content: Buffer.from("苹果,3,Zürich\n") });
  const outcomes = await runInSandbox([
    trial('while IFS=, read a b c; do echo "$c;$a"; done < in > out'),
    trial("mapfile -t < in; echo $MAPFILE > out"),
    trial('mv in 数据.csv; names=$(ls | while read f; do cat "$f"; echo "$f"; done); echo "$names" > out'),
  ]);
  expect(outcomes.map(({ out = "" }) => Buffer.from(out, "latin1").toString())).toEqual([
    "Zürich;苹果\n",
    "苹果,3,Zürich\n",
    "苹果,3,Zürich\n数据.csv\n",
  ]);
});

async function expectSameFiles(trials: Trial[]): Promise<void> {
  const labelled = (outcomes: object[]) =>
    trials.map(({ script, encoding }, at) => ({ script, encoding, files: outcomes[at] }));
  expect(labelled(await runInSandbox(trials))).toEqual(labelled(runInBash(trials)));
}

it.skipIf(!hasGnuTools).each(SEEDS)("leaves the same files as bash and GNU's tools, with seed %i", (seed) =>
  expectSameFiles(trialsFor(seed, TRIALS_PER_SEED)),
);

it.skipIf(!hasGnuTools)("leaves the same files as they do after everyday work on a table", () => {
  const content = Buffer.from(`name,price,city,date
苹果,3.5,Zürich,2026-01-05
pear,12,Oslo,2026-02-11
Apple pie,100,Oslo,2026-03-02
kiwi,7,北京,2025-12-30
pear,-2,Bern,2026-02-01
`);
  const scripts = readFileSync(new URL("../../support/everyday-scripts.txt", import.meta.url), "utf8")
    .trim()
    .split("\n");
  return expectSameFiles(scripts.map((script) => ({ script: `( ${script} )`, encoding: "UTF-8", content })));
});
