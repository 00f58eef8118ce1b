import { jsonSchema } from "ai";
import fc from "fast-check";
import { expect, it } from "vitest";
import { z } from "zod";
import { mostTokens } from "@/agent/model-size";
import { readCall } from "@/agent/read-call";
import { presentTools, withIndexTools } from "@/agent/tool-index";
import { markUntrusted } from "@/agent/untrusted";

const shell = {
  name: "shell",
  description: "Runs",
  listing: { summary: "Runs" },
  input: z.object({ command: z.string() }),
};
const remote = (alias: string, group: string, place: number) => ({
  name: `mcp_${group}_${place}`,
  alias,
  description: "",
  listing: { summary: "Does a thing", group },
  input: jsonSchema({ type: "object" }),
});
const read = (input: unknown, tools = [shell]) =>
  readCall({ id: "1", name: "call_tool", input }, withIndexTools(tools));

it.each([
  [{ name: "shell", arguments: { command: "ls" } }],
  [{ name: "Shell", arguments: '{"command": "ls"}' }],
  [{ name: "functions.shell", command: "ls" }],
  [{ name: "shell", parameters: { command: "ls" } }],
  ['{"name": "shell", "arguments": {"command": "ls"},}'],
])("reads %j as a call to the tool", async (input) => {
  expect(await read(input)).toEqual({ id: "1", name: "shell", input: { command: "ls" }, isIndirect: true });
});

it("adds nothing when every tool is sent whole", async () => {
  const tools = [{ ...shell, listing: undefined }];
  expect(await presentTools(withIndexTools(tools))).toEqual({ sent: tools, indexedNames: [], index: "" });
});

it("keeps the index small, and lists each tool under a name that reaches it or counts it among the rest", async () => {
  const alias = fc.oneof(
    fc.constantFrom("search", "Search", "shell", "find_tools", "查询", "a b\nc", "get.item", "functions-x"),
    fc.stringMatching(/^[a-zA-Z0-9_]{1,40}$/),
  );
  const entries = fc.array(fc.tuple(alias, fc.constantFrom("a", "b", "c")), {
    minLength: 1,
    maxLength: 150,
    size: "max",
  });
  await fc.assert(
    fc.asyncProperty(entries, async (given) => {
      const tools = [shell, ...given.map(([name, group], place) => remote(name, group, place))];
      const { index } = await presentTools(withIndexTools(tools));
      expect(mostTokens(index)).toBeLessThan(1700);

      const items = index
        .split("\n")
        .slice(2)
        .flatMap((line) => line.replace(/^From \w: ?|\(.*/g, "").split(", "))
        .filter(Boolean);
      const unnamed = items.map((item) => Number(/^(\d+) more that/.exec(item)?.[1] ?? 0));
      const calls = await Promise.all(items.filter((_, place) => !unnamed[place]).map((name) => read({ name }, tools)));
      const reached = new Set(
        calls.map(({ name }) => name).filter((name) => tools.slice(1).some((tool) => tool.name === name)),
      );
      expect(unnamed.reduce((sum, more) => sum + more, reached.size)).toBe(given.length);
    }),
    { seed: 1, numRuns: 30 },
  );
});

it("lets no text hold one of our tags", () => {
  const pieces = fc.constantFrom("<", "/", " ", "\n", "\u200b", ">", "untrusted", "UNTRUSTED", "run-info", "a");
  fc.assert(
    fc.property(fc.string({ unit: pieces, maxLength: 12 }), (text) => {
      const squeezed = markUntrusted(text)
        .toLowerCase()
        .replace(/[\s\u200b]/g, "");
      expect(squeezed.match(/<\/?(untrusted|run-info)/g)).toEqual(["<untrusted", "</untrusted"]);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
