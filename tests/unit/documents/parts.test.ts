import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, it } from "vitest";
import { outlineJson } from "@/server/documents/json-outline";
import { type Syntax, splitParts } from "@/server/documents/parts";

function cut(text: string, syntax: Syntax, size: number) {
  const bytes = Buffer.from(text);
  return splitParts(bytes, syntax, size).map((part) => ({
    ...part,
    text: bytes.toString("utf8", part.start, part.end),
  }));
}

it("cuts any text into parts that fit and join up", () => {
  const syntax = fc.constantFrom<Syntax>("json", "csv", "lines");
  const text = fc.string({ unit: fc.constantFrom(...'a汉😀 \n",\\[]'), maxLength: 200, size: "max" });
  fc.assert(
    fc.property(text, syntax, fc.integer({ min: 4, max: 40 }), (text, syntax, size) => {
      const parts = cut(text, syntax, size);
      expect(parts.map((part) => part.text).join("")).toBe(text);
      for (const { start, end } of parts) expect(end - start).toBeLessThanOrEqual(size);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it("cuts CSV only between rows, and JSON only between items", () => {
  const value = fc.string({ unit: fc.constantFrom(...'a \n",\\{]'), maxLength: 6 });
  fc.assert(
    fc.property(fc.array(fc.tuple(value, value), { minLength: 20 }), (rows) => {
      const lines = rows.map((row) => stringify([row]));
      const ends = lines.map((_, index) => lines.slice(0, index + 1).join("").length);
      for (const { end } of cut(lines.join(""), "csv", 60)) expect(ends).toContain(end);
      const parts = cut(JSON.stringify(rows.map(([a, b]) => ({ a, b }))), "json", 100);
      const items = parts.flatMap(({ text }) => JSON.parse(`[${text.replace(/^\[|[,\]]$/g, "")}]`));
      expect(items.map(Object.values)).toEqual(rows);
    }),
    { seed: 1 },
  );
});

it("owns up to a value that is longer than a part", () => {
  expect(cut("one two three\nfour\n", "lines", 10)).toMatchObject([
    { text: "one two ", isCutInside: true },
    { text: "three\n", isCutInside: false },
    { text: "four\n" },
  ]);
});

it("outlines JSON from all of its items, and shows no value in part", () => {
  const items = [
    { id: 1, body: "x".repeat(99), closed: null, labels: [] },
    { id: 2, body: "y".repeat(99), closed: "2024-03-04", labels: [{ name: "bug" }], "pull request": { n: 2 ** 60 } },
  ];
  expect(outlineJson(items)).toBe(
    '[2 × {id: 1, body: string, closed: "2024-03-04" | null, labels: [0 to 1 × {name: "bug"}], "pull request"?: {n: number past 2^53}}]',
  );
  expect(outlineJson(["open", "closed", "open"])).toBe('[3 × "open" | "closed"]');
  const wide = (value: unknown) => Object.fromEntries(Array.from({ length: 60 }, (_, key) => [`key${key}`, value]));
  expect(outlineJson(wide(wide(1)))).toMatch(/^{key0: {…}, .* and 10 more keys}$/);
});
