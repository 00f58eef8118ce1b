import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { planSettingsOf } from "@/features/agents/plan-settings";
import { toPlanView } from "@/features/plans/changes";
import { gateRefusal, planContextOf } from "@/features/plans/gate";
import { isOpen, type Plan } from "@/features/plans/plan";
import { PLAN_TOOLS, planToolNamed } from "@/features/plans/plan-tools";
import { applyPlanTool } from "@/features/plans/tool-rules";
import { endsWithGoAhead, planRequestIn, readReply } from "@/features/plans/wording";

/** A conversation held in memory, with the same rules as the engine's. */
function conversation(settings: object = {}) {
  const plans = new Map<string, Plan>();
  const newestFirst = () => [...plans.values()].sort((a, b) => b.version - a.version);
  const run = {
    runId: "0",
    ownerId: "asker",
    conversationId: "c",
    settings: planSettingsOf({ planSettings: { enabled: true, auto: true, maxSubtasks: 4, ...settings } }),
    isUnattended: false,
    wasAskedToPlan: true,
    request: "Tidy up",
    hasPlanned: false,
    isAdmin: false,
  };
  const planning = () => planContextOf(run, newestFirst()[0] ?? null, null, null);
  return {
    plans,
    latest: () => newestFirst()[0],
    mayWork: (laterCalls: string[] = []) => gateRefusal(planning(), laterCalls) === null,
    nextRun: (fields: object = {}) =>
      Object.assign(run, { runId: `${run.runId}+`, wasAskedToPlan: false, hasPlanned: false }, fields),
    approve() {
      const [plan] = newestFirst();
      plans.set(plan.id, { ...plan, approved: true, runId: `${run.runId}+` });
    },
    call(name: string, input: object = {}, laterCalls: string[] = []) {
      const tool = planToolNamed(name);
      const parsed = tool.input.safeParse(input);
      if (!parsed.success) return { isError: true, text: "invalid" };
      const earlier = newestFirst().filter((plan) => !isOpen(plan));
      const move = applyPlanTool(tool, { ...planning(), earlier, laterCalls, newId: `p${plans.size}` }, parsed.data);
      for (const plan of move.save ?? []) plans.set(plan.id, plan);
      run.hasPlanned ||= name === "create_plan" && !move.isError;
      return move;
    },
  };
}

const outline = (...names: string[]) => ({ name: "Plan", subtasks: names.map((name) => ({ name })) });

function approvedPlanOf(...names: string[]) {
  const chat = conversation();
  chat.call("create_plan", outline(...names));
  chat.approve();
  chat.nextRun();
  return { ...chat, states: () => chat.latest().subtasks.map(({ state }) => state) };
}

it("holds against a model that calls any tools in any order", () => {
  const name = fc.constantFrom("a", "b", "c");
  const anyCall = fc.record({
    tool: fc.constantFrom("work", "work", "finish_subtask", "finish_subtask", ...PLAN_TOOLS.map((tool) => tool.name)),
    input: fc.record({
      name,
      subtasks: fc.array(fc.record({ name }), { maxLength: 5 }),
      subtask: fc.record({ name }),
      subtask_idx: fc.oneof(fc.nat(1), fc.integer({ min: -1, max: 5 })),
      action: fc.constantFrom("add", "revise", "delete"),
      state: fc.constantFrom("todo", "in_progress", "done", "abandoned"),
      plan_id: fc.constantFrom("p0", "p1", "p2"),
      subtask_outcome: name,
      outcome: name,
    }),
  });
  const turn = fc.array(anyCall, { minLength: 1, maxLength: 3 });
  const events = fc.array(fc.oneof(turn, turn, turn, fc.constant("approve")), { maxLength: 60, size: "max" });
  const wording = ({ id, name, subtasks }: Plan) => JSON.stringify([id, name, subtasks.map((s) => [s.key, s.name])]);
  const closed = (plan: Plan) => plan.subtasks.filter((subtask) => !isOpen(subtask));
  const seen = { work: 0, refused: 0, finished: 0 };

  const property = fc.property(events, (script) => {
    const chat = conversation();
    // Kept apart from the plan's own flag: the very words that the asker said yes to.
    let agreed: string | null = null;
    for (const event of script) {
      if (typeof event === "string") {
        if (!chat.latest() || !isOpen(chat.latest())) continue;
        chat.approve();
        chat.nextRun();
        agreed = wording(chat.latest());
        continue;
      }
      for (const [place, { tool, input }] of event.entries()) {
        const later = event.slice(place + 1).map((call) => call.tool);
        const isAgreed = chat.latest() !== undefined && wording(chat.latest()) === agreed;
        if (tool === "work") {
          seen[chat.mayWork(later) ? "work" : "refused"] += 1;
          if (chat.mayWork(later)) expect(isAgreed && chat.latest().state !== "abandoned").toBe(true);
          continue;
        }
        const before = new Map(chat.plans);
        const { isError } = chat.call(tool, input, later);
        if (!isError && ["finish_subtask", "update_subtask_state"].includes(tool)) expect(isAgreed).toBe(true);
        if (!isError && tool === "finish_subtask") seen.finished += 1;

        const all = [...chat.plans.values()];
        expect(all.filter((plan) => isOpen(plan) && plan !== chat.latest())).toEqual([]);
        expect(new Set(all.map(({ version }) => version)).size).toBe(all.length);
        for (const plan of all.filter((other) => other !== before.get(other.id))) {
          expect(isError).toBe(false);
          const first = plan.subtasks.find(isOpen);
          expect(plan.subtasks.filter((subtask) => subtask.state === "in_progress" && subtask !== first)).toEqual([]);
          expect(closed(plan)).toEqual(expect.arrayContaining(closed(before.get(plan.id) ?? plan)));
          expect(plan.subtasks.length).toBeLessThanOrEqual(4);
          if (plan.state === "done") expect(first).toBeUndefined();
        }
      }
    }
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(30);
});

describe("the plan tools", () => {
  it("refuse everything but create_plan until there is a plan, and too many subtasks", () => {
    const chat = conversation();
    expect(chat.call("view_historical_plans").text).toContain("Call create_plan first");
    expect(chat.call("create_plan", outline("a", "b", "c", "d", "e")).text).toContain("at most 4");
    expect(chat.mayWork()).toBe(false);
  });

  it("take subtasks in order, started or not, and start the next open one", () => {
    const chat = approvedPlanOf("a", "b", "c");
    expect(chat.call("finish_subtask", { subtask_idx: 1, subtask_outcome: "" }).text).toContain("0 comes first");
    expect(chat.call("update_subtask_state", { subtask_idx: 1, state: "in_progress" }).isError).toBe(true);
    expect(chat.call("update_subtask_state", { subtask_idx: 0, state: "done" }).isError).toBe(true);
    chat.call("update_subtask_state", { subtask_idx: 1, state: "abandoned" });
    chat.call("finish_subtask", { subtask_idx: 0, subtask_outcome: "Found it" });

    expect(chat.states()).toEqual(["done", "abandoned", "in_progress"]);
    expect(toPlanView(chat.latest()).progress).toBe(2 / 3);
    expect(chat.call("view_subtasks", { subtask_idx: [0] }).text).toContain("Found it");
    expect(JSON.parse(chat.call("get_subtask_count").text)).toEqual({ total: 3, closed: 2 });
    expect(chat.call("finish_plan", { state: "done", outcome: "" }).text).toContain("2 is still open");
  });

  it("recover an earlier plan with its progress, as a new version that needs approval", () => {
    const chat = approvedPlanOf("a", "b");
    chat.call("finish_subtask", { subtask_idx: 0, subtask_outcome: "" });
    chat.call("create_plan", outline("x"));
    expect(JSON.parse(chat.call("view_historical_plans").text)).toMatchObject([{ plan_id: "p0", state: "abandoned" }]);
    chat.call("recover_historical_plan", { plan_id: "p0" });

    expect(chat.latest()).toMatchObject({ id: "p0", version: 3, approved: false });
    expect(chat.states()).toEqual(["done", "in_progress"]);
    expect(chat.plans.get("p1").state).toBe("abandoned");
  });

  it("show all of a run's revisions as one, until they are approved", () => {
    const chat = approvedPlanOf("a", "b", "c");
    chat.call("revise_current_plan", { subtask_idx: 1, action: "revise", subtask: { name: "B" } });
    chat.call("revise_current_plan", { subtask_idx: 0, action: "delete" });
    chat.call("revise_current_plan", { subtask_idx: 2, action: "add", subtask: { name: "d" } });
    chat.call("update_plan_info", { name: "Better" });

    expect(toPlanView(chat.latest())).toMatchObject({
      was: { name: "Plan" },
      subtasks: [{ name: "B", change: "edited", was: { name: "b" } }, { change: null }, { change: "added" }],
      removed: [{ name: "a" }],
    });
    chat.approve();
    expect(toPlanView(chat.latest())).toMatchObject({ was: null, removed: [] });
  });

  it("let a request approve its first version and no other", () => {
    const chat = conversation();
    chat.nextRun({ request: "Tidy up. Execute the plan.", wasAskedToPlan: true });
    chat.call("create_plan", outline("a"));
    expect(chat.mayWork()).toBe(true);
    chat.call("create_plan", outline("b"));
    expect(chat.mayWork()).toBe(false);
    chat.nextRun({ ownerId: "teammate" });
    chat.call("create_plan", outline("c"));
    expect(chat.latest()).toMatchObject({ approved: false, askerId: "asker" });
  });
});

it.each([
  ...["ok", " OK! ", "Yes.", "go  ahead…", "Execute the plan", "ｏｋ。", "好的！", "开始", "确认~"].map((text) => [
    text,
    "confirmation",
  ]),
  ...["Continue.", "继续"].map((text) => [text, "continuation"]),
  ...["执行？", "ok?", "OK ?!", "yes⁇", "好的？。", "continue?", "cancel?"].map((text) => [text, null]),
  ...["Cancel", "取消。", "算了"].map((text) => [text, "cancellation"]),
  ...["ok, but change step 2 first", "not ok", "ok\nwait", "好的，但先改第二步", "不确认", "no", "!"].map((text) => [
    text,
    null,
  ]),
])("reads the reply %j as %s", (text, meaning) => expect(readReply(text)).toBe(meaning));

it.each([
  ["Tidy up. Execute the plan.", true],
  ["Tidy up\nexecute the plan", true],
  ["整理文档，直接执行。", true],
  ["Tidy up. Don't execute the plan.", false],
  ["Tidy up and ask me before you execute the plan", false],
  ["整理文档，不要直接执行", false],
  ["execute the plan", false],
  ["Tidy up. Execute the plan?", false],
  ["整理文档，直接执行？", false],
])("takes %j as approving in advance: %s", (text, approves) => expect(endsWithGoAhead(text)).toBe(approves));

it.each([
  ["/plan tidy up", "tidy up"],
  [" /PLAN\n a\n b", "a\n b"],
  ["／plan整理文档", "整理文档"],
  ["/plan", ""],
  ["/plans/june.md", null],
  ["see /plan", null],
])("finds in %j the request %j", (text, request) => expect(planRequestIn(text)).toBe(request));
