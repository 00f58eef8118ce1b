import { jsonSchema } from "ai";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { checkInput, noSuchTool, readCall } from "@/agent/read-call";
import { tersely } from "@/agent/terse-schema";
import { PLAN_TOOLS } from "@/features/plans/plan-tools";
import { newTaskSchema } from "@/features/tasks/schema";
import { translate } from "@/i18n/messages";

const writes = () => ({ kind: "write" as const });
const createTask = { name: "create_task", input: tersely(newTaskSchema), effect: writes };
const updateTask = {
  name: "update_task",
  input: tersely(newTaskSchema.partial().extend({ notes: z.string().optional() })),
};
const writeFile = { name: "write_file", input: z.object({ path: z.string(), content: z.string() }), effect: writes };
const webFetch = { name: "web_fetch", input: z.object({ url: z.string() }), effect: () => ({ kind: "read" as const }) };
const remote = (name: string, alias: string, schema: object = {}) => ({ name, alias, input: jsonSchema(schema) });
const tracker = remote("mcp_tracker_open_issue_0a1b2c3d", "open-issue", {
  type: "object",
  properties: {
    id: { type: "integer" },
    title: { anyOf: [{ type: "string" }, { type: "null" }] },
    labels: { type: "array", items: { type: "string" } },
    owner: { $ref: "#/$defs/person" },
    either: { type: ["string", "number"] },
  },
  $defs: { person: { type: "object", properties: { admin: { type: "boolean" }, boss: { $ref: "#/$defs/person" } } } },
});
const TOOLS = [createTask, updateTask, writeFile, webFetch, tracker, ...PLAN_TOOLS];

/** As the engine does it: read when the turn is stored, and checked when the call is made. */
async function outcome(name: string, input: unknown) {
  const call = await readCall({ id: "1", name, input }, TOOLS);
  const checked = await checkInput(
    TOOLS.find((tool) => tool.name === call.name),
    call,
  );
  return "input" in checked ? call.input : checked.text;
}

const CRON = { kind: "cron", cron: "0 8 * * *" };
const TASK = { name: "Digest", prompt: "Sum up", schedule: CRON };
const DAILY = { kind: "interval", everySeconds: 86_400 };

describe("arguments with one clear meaning", () => {
  it.each<[unknown, object]>([
    [JSON.stringify(CRON), CRON],
    [{ kind: "interval", everySeconds: "86400" }, DAILY],
    [{ kind: "Interval", every_seconds: " 86400.0 " }, DAILY],
    [{ everySeconds: 86_400 }, DAILY],
    [[CRON], CRON],
    [{ type: "cron", cron: CRON.cron }, CRON],
    [{ ...CRON, runAt: "null", end: { until: "", count: 0 } }, CRON],
    [
      { ...CRON, end: { until: "", count: 1 } },
      { ...CRON, end: { count: 1 } },
    ],
    [{ ...CRON, runAt: "", everyDays: 1 }, CRON],
    [{ ...CRON, startAt: null, everySeconds: 60, everyDays: 0, timezone: "", dayMatch: "" }, CRON],
    [{ ...CRON, end: {}, activeHours: { start: "", end: "", weekdays: [] } }, CRON],
    [
      { ...CRON, end: { until: "", count: "7" } },
      { ...CRON, end: { count: 7 } },
    ],
    [
      { ...CRON, end: "null" },
      { ...CRON, end: null },
    ],
    [
      { kind: "once", runAt: "2030-01-31T08:00", cron: "", dayMatch: "either", end: null },
      { kind: "once", runAt: "2030-01-31T08:00" },
    ],
  ])("are taken in the schedule %j", async (schedule, read) => {
    expect(await outcome("create_task", { ...TASK, schedule })).toEqual({ ...TASK, schedule: read });
  });

  it.each([
    '{"name": "Digest", "prompt": "Sum up", "schedule": {"kind": "cron", "cron": "0 8 * * *",},}',
    "{'name': 'Digest', prompt: 'Sum up', 'schedule': {'kind': 'cron', 'cron': '0 8 * * *'}, 'quiet': None}",
    `\`\`\`json\n${JSON.stringify(TASK)}\n\`\`\``,
    JSON.stringify(JSON.stringify(TASK)),
    `{}${JSON.stringify(TASK)}`,
    { arguments: TASK },
    { ...TASK, precheck: { url: "", runWhen: "changed" } },
    { name: "create_task", arguments: JSON.stringify(TASK) },
    { ...TASK, type: null, timeoutSeconds: "", deliverTo: "", precheck: { url: "" } },
  ])("are taken from %j", async (input) => {
    expect(await outcome("create_task", input)).toEqual(TASK);
  });

  it.each<[string, unknown, object]>([
    ["write_file", '{"path": "a", "content": "one\ntwo: True,]"}', { path: "a", content: "one\ntwo: True,]" }],
    ["write_file", '{"path": "a", "content": "\\d+"}', { path: "a", content: "\\d+" }],
    ["write_file", { path: 2030, content: { a: 1 } }, { path: "2030", content: '{"a":1}' }],
    [
      "update_task",
      { quiet: "False", success: { tools: "web_fetch" } },
      { quiet: false, success: { tools: ["web_fetch"] } },
    ],
    ["update_task", { name: "", prompt: "", notes: "", enabled: false }, { enabled: false }],
    ["create_plan", { name: "P", subtasks: '[{"name": "A"}]' }, { name: "P", subtasks: [{ name: "A" }] }],
    ["update_subtask_state", { subtaskIdx: "0", state: "In Progress" }, { subtask_idx: 0, state: "in_progress" }],
    ["get_subtask_count", "", {}],
    [
      "open-issue",
      { id: "7", labels: "bug", owner: '{"boss": {"admin": "true"}}' },
      { id: 7, labels: ["bug"], owner: { boss: { admin: true } } },
    ],
  ])("are taken by %s from %j", async (name, input, read) => {
    expect(await outcome(name, input)).toEqual(read);
  });

  it.each<[string, object]>([
    ["update_task", { notes: "", budget: null, deliverTo: [], success: {} }],
    ["write_file", { path: "007", content: '{"a": 1,}' }],
    ["write_file", { path: "null", content: "" }],
    [tracker.name, { title: "", labels: [], either: "7", extra: "8" }],
  ])("stay as they are when %s can take %j", async (name, input) => {
    expect(await outcome(name, input)).toEqual(input);
  });
});

describe("other arguments", () => {
  const nested = `{"path": ${"[".repeat(3000)}${"]".repeat(3000)}}`;
  it.each<[string, unknown, string]>([
    [
      "create_task",
      { ...TASK, schedule: { ...CRON, everyDays: 3 } },
      'schedule.everyDays does not go with kind "cron"',
    ],
    ["create_task", { ...TASK, schedule: { ...CRON, runAt: "2030-01-31" } }, "schedule.runAt does not go with"],
    ["create_task", { ...TASK, schedule: { cron: "0 8 * * *", everySeconds: 600 } }, "at schedule.kind"],
    ["create_task", { ...TASK, schedule: { kind: "interval", everySeconds: "1,000" } }, "at schedule.everySeconds"],
    ["create_task", { ...TASK, schedule: { ...DAILY, every_seconds: 60 } }, "given twice"],
    ["create_task", { ...TASK, schedule: '{"kind": "cron", "cron": "0 8' }, "schedule is not valid JSON"],
    ["create_task", { ...TASK, budget: { period: "day" } }, translate("en", "tasks.errors.emptyBudget")],
    ["create_task", { ...TASK, success: { tools: "a, b" } }, "at success.tools"],
    ["write_file", '{"path": "a", "content": "half of', "not valid JSON: invalid end of input"],
    ["write_file", '{"path": "C:\\data\\new", "content": ""}', "\\d is no escape"],
    ["write_file", '{"path": "a", "content": ""}{"path": "b", "content": ""}', "not valid JSON"],
    ["write_file", { path: 1.1, content: "" }, "at path"],
    ["write_file", { path: "a", content: "", append: true }, "does not take append. Its arguments are: path, content."],
    ["write_file", nested, "more than 64 levels deep"],
    ["write_file", [1, 2], "one JSON object"],
    [tracker.name, '{"id": 12345678901234567890}', "id is too large"],
  ])("are refused with the cause (case %#)", async (name, input, cause) => {
    expect(await outcome(name, input)).toContain(cause);
  });

  it("are named beside the result of a read that ignored them", async () => {
    const input = { url: "x", max_chars: 10, reason: "To see" };
    expect(await checkInput(webFetch, { id: "1", name: "web_fetch", input })).toEqual({
      input: { url: "x" },
      note: expect.stringContaining("does not take max_chars."),
    });
  });
});

describe("a tool's name", () => {
  const nameOf = async (name: string, tools = TOOLS) => (await readCall({ id: "1", name, input: {} }, tools)).name;

  it.each([
    "WebFetch",
    "web-fetch",
    " web_fetch\n",
    "functions.web_fetch:0",
    "default_api.web_fetch",
    "web_fetch<|channel|>commentary",
  ])("is read from %j", async (name) => expect(await nameOf(name)).toBe("web_fetch"));

  it("is an MCP tool's own, unless another tool has it", async () => {
    expect(await nameOf("open_issue")).toBe(tracker.name);
    expect(await nameOf("mcp_tracker_open_issue")).toBe(tracker.name);
    const tools = [
      ...TOOLS,
      remote("mcp_b_open_issue_00000000", "open_issue"),
      remote("mcp_b_web_fetch_00000000", "web_fetch"),
    ];
    expect(await nameOf("web_fetch", tools)).toBe("web_fetch");
    expect(await nameOf("open_issue", tools)).toBe("open_issue");
    expect(noSuchTool("open_issue", tools).text).toContain(`${tracker.name} or mcp_b_open_issue_00000000?`);
  });

  it("is never guessed", async () => {
    expect(await nameOf("create_tasks")).toBe("create_tasks");
    expect(await nameOf("")).toBe("");
  });
});

it("reads any value without throwing, and reads what it has read the same way", async () => {
  const key = fc.constantFrom(
    "name",
    "prompt",
    "schedule",
    "kind",
    "cron",
    "end",
    "labels",
    "owner",
    "id",
    "input",
    "__proto__",
    "toString",
  );
  const leaf = fc.oneof(
    fc.constantFrom("", "cron", "7", "null", "[1]", "{}", null, true),
    fc.jsonValue({ maxDepth: 1 }),
  );
  const { value } = fc.letrec((tie) => ({ value: fc.oneof(leaf, fc.dictionary(key, tie("value"), { maxKeys: 4 })) }));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...TOOLS), value, async ({ name }, input) => {
      const once = await readCall({ id: "1", name, input }, TOOLS);
      expect(await readCall(once, TOOLS)).toEqual(once);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it("copes with a schema that refers to itself", async () => {
  const loop = { anyOf: Array(20).fill({ $ref: "#/properties/a" }), items: { $ref: "#/properties/a" }, type: "array" };
  const tool = remote("loop", "loop", { properties: { a: loop } });
  expect((await readCall({ id: "1", name: "loop", input: { a: "x" } }, [tool])).input).toEqual({ a: ["x"] });
});
