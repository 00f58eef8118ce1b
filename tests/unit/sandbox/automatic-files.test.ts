import fc from "fast-check";
import { expect, it } from "vitest";
import { applyChanges, type Entries, totalBytes } from "@/features/sandbox/rules";
import { automaticPath, makeRoom } from "@/features/sandbox/server/results/automatic-files";

const LIMIT = 1000;
const HOUR = 3_600_000;
const paths = await Promise.all(
  Array.from({ length: 201 }, (_, index) => automaticPath(Buffer.from(String(index)), "txt")),
);
const pathOf = (index: number) => paths[index];

function save(entries: Entries, path: string, bytes: number, at: number): Entries {
  const removals = makeRoom(entries, new Map([[path, bytes]]), LIMIT, new Date(at));
  return applyChanges(
    entries,
    [...removals, { kind: "write", path, content: new Uint8Array(bytes) }],
    LIMIT,
    new Date(at),
  );
}

it("keeps automatic files to a quarter of the sandbox and to the room left, and removes no other file", () => {
  fc.assert(
    fc.property(fc.nat(750), fc.array(fc.nat(250), { size: "medium" }), (own, sizes) => {
      let entries = save(new Map(), "tmp/results/mine.txt", own, 0);
      for (const [index, bytes] of sizes.entries()) {
        entries = save(entries, pathOf(index), bytes, index);
        expect(entries.has("tmp/results/mine.txt") && entries.has(pathOf(index))).toBe(true);
        expect(totalBytes(entries) - own).toBeLessThanOrEqual(LIMIT / 4);
      }
      expect(save(entries, "report.csv", LIMIT - own, 999).has("report.csv")).toBe(true);
    }),
    { seed: 1 },
  );
});

it("removes them after two days, and past 200", () => {
  const two = save(save(new Map(), pathOf(0), 1, 0), pathOf(1), 1, 30 * HOUR);
  expect(makeRoom(two, new Map(), LIMIT, new Date(49 * HOUR))).toEqual([{ kind: "remove", path: pathOf(0) }]);
  let entries: Entries = new Map();
  for (let index = 0; index <= 200; index += 1) entries = save(entries, pathOf(index), 1, index + 1);
  expect([entries.has(pathOf(0)), entries.has(pathOf(1))]).toEqual([false, true]);
});
