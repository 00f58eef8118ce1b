import { describe, expect, it } from "vitest";
import { callerOf } from "@/access/caller";
import { advanceRun } from "@/engine/step/advance";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { prune } from "@/features/runs/server/retention/prune";
import { cancelRun, getRun } from "@/features/runs/server/runs";
import { getTaskBudget } from "@/features/tasks/server/budget";
import { runTaskNow } from "@/features/tasks/server/change";
import { getForecast } from "@/features/tasks/server/forecast";
import { setWorkspaceBudget } from "@/features/team/server/budget";
import { getWorkspaceBudget } from "@/features/usage/server/budgets";
import { getReport } from "@/features/usage/server/report";
import { reserve } from "@/features/usage/server/reserve";
import { explainReason } from "@/i18n/reasons";
import { db } from "@/server/database/client";
import { at, cron, finish, givenOutsider, givenTask, givenTeammate, restAs, setUpApp, tick } from "../../support/app";
import { latch, NEVER } from "../../support/mock-model";
import { serveOnLoopback } from "../../support/net";
import { call } from "../../support/scripts";
import { eventually } from "../../support/wait";

const app = setUpApp();
const PRICES = { CARILLON_MODEL_INPUT_PRICE: "2", CARILLON_MODEL_OUTPUT_PRICE: "10" };
const NOON = at("12:00");
const later = (hours: number) => new Date(+NOON + hours * 3_600_000);

const using = (input: number, output = 0) => ({
  text: "Done",
  usage: { prompt_tokens: input, completion_tokens: output },
});
const daily = (tokens: number) => ({ period: "day", tokens }) as const;
const paused = (fields = {}, owner = app.owner) => givenTask(owner, { enabled: false, ...fields });
const report = (now = NOON, request = {}) =>
  getReport(callerOf(app.owner, now), { sort: "tokens", limit: 50, ...request });
const used = async (now = NOON) => (await getWorkspaceBudget(callerOf(app.owner, now))).used.tokens;
const alerts = () => db().inboxItem.findMany({ where: { kind: "alert" } });

async function started(task: { id: string }, now = NOON, owner = app.owner) {
  const { id } = await runTaskNow(callerOf(owner, now), task);
  await tick(now);
  return id;
}

async function ran(task: { id: string }, now = NOON, owner = app.owner) {
  const id = await started(task, now, owner);
  await finish(id, () => now);
  return getRun(owner, { id });
}

async function chatted(owner = app.owner) {
  const { id: conversationId } = await createConversation(owner, {});
  const { runId } = await sendMessage(callerOf(owner, NOON), { id: conversationId, text: "Hello" });
  await tick(NOON);
  await finish(runId, () => NOON);
  return getRun(owner, { id: runId });
}

describe("usage", () => {
  it("is counted by day in the owner's zone, and by task, agent and member", async () => {
    app.configure(PRICES);
    await db().user.update({ where: { id: app.owner.userId }, data: { timezone: "Asia/Tokyo" } });
    const member = await givenTeammate(app.owner);
    const outsider = await givenOutsider();
    const task = await paused();
    app.model.script = () => using(1000, 100);
    await ran(task);
    await ran(task, later(3));
    await chatted(member);
    await ran(await paused({}, outsider), NOON, outsider);

    const { total, days, tasks, agents, members } = await report(later(3));
    expect(total).toMatchObject({ calls: 3, inputTokens: 3000, outputTokens: 300, costUsd: expect.closeTo(0.009, 9) });
    expect(days).toHaveLength(30);
    expect(days.slice(-3)).toMatchObject([
      { date: "2024-03-03", calls: 0, inputTokens: 0 },
      { date: "2024-03-04", calls: 2 },
      { date: "2024-03-05", calls: 1 },
    ]);
    expect(tasks.items).toMatchObject([
      { id: task.id, name: "Digest", calls: 2 },
      { id: null, calls: 1 },
    ]);
    expect(agents.items).toMatchObject([{ id: task.agentId, calls: 3 }]);
    expect(members.items).toMatchObject([
      { name: "Owner", calls: 2 },
      { name: "member", calls: 1 },
    ]);
    expect((await report(NOON, { limit: 1 })).tasks).toMatchObject({ items: [{ calls: 1 }], count: 2 });
    expect(app.model.requests.map(({ body }) => body.max_tokens)).toEqual(Array(4).fill(undefined));
  });

  it.each([
    [{ text: "Done", usage: null }, 1],
    [using(0, 0), 1],
    [{ text: "Half", breakOff: "socket" }, 1],
    [{ status: 504 }, 1],
    [{ status: 503 }, 0],
    [{ status: 401 }, 0],
  ])("of %j is %d unknown calls, which count by an estimate", async (reply, calls) => {
    app.model.script = () => reply;
    await ran(await paused({ budget: daily(500_000) }));
    const unknown = calls ? null : 0;
    expect((await report()).total).toMatchObject({
      calls,
      unmeteredCalls: calls,
      inputTokens: unknown,
      costUsd: unknown,
    });
    expect((await used()) > 1000).toBe(calls > 0);
    expect(await db().reservation.count()).toBe(0);
  });

  it("is nothing for a provider that can't be reached", async () => {
    const gone = await serveOnLoopback(() => {});
    await gone.stop();
    app.configure({ OPENAI_BASE_URL: gone.url });
    expect(await ran(await paused())).toMatchObject({ retryCount: 1 });
    expect(await used()).toBe(0);
  });

  it("includes a call that was cancelled, timed out or outlived its lease", async () => {
    const task = await paused({ maxConcurrency: 5, timeoutSeconds: 60, budget: daily(500_000) });
    const [cancelled, lost, slow] = [await started(task), await started(task), await started(task)];
    const answer = latch();
    app.model.script = ({ attempt }) => ({ ...using(700), holdUntil: attempt === 1 ? answer.opened : NEVER });
    const steps = [];
    for (const [index, id] of [cancelled, lost].entries()) {
      steps.push(advanceRun(id, () => NOON));
      await eventually(() => expect(app.model.requests).toHaveLength(index + 1));
    }
    await cancelRun(app.owner, { id: cancelled }, NOON);
    await db().run.update({ where: { id: lost }, data: { leaseToken: null } });
    answer.open();
    await db().run.update({ where: { id: slow }, data: { activeMs: 59_950 } });
    await Promise.all([...steps, advanceRun(slow, () => NOON)]);

    expect(await db().runStep.findMany()).toMatchObject([{ runId: slow, kind: "fault" }]);
    expect((await report()).total.calls).toBe(3);
    expect(await db().reservation.count()).toBe(0);
  });
});

describe("a cap", () => {
  it.each([
    ["a task's tokens", { task: daily(35_000) }],
    ["a workspace's dollars", { workspace: { period: "month", usd: 0.22 } }],
  ])("on %s holds when fifty runs race for the last of it", async (_, budgets) => {
    app.configure(PRICES);
    await setWorkspaceBudget(app.owner, { budget: budgets.workspace ?? null });
    const task = await paused({ maxConcurrency: 50, budget: budgets.task });
    const billed = { tokens: 0, usd: 0 };
    // A model that writes all that it may.
    app.model.script = ({ body }) => {
      const [input, output] = [Math.ceil(JSON.stringify(body).length / 3), body.max_tokens ?? 100_000];
      billed.tokens += input + output;
      billed.usd += (input * 2 + output * 10) / 1e6;
      return using(input, output);
    };
    for (let count = 0; count < 50; count++) await runTaskNow(callerOf(app.owner, NOON), task);
    await tick(NOON);
    const running = () => db().run.findMany({ where: { status: "running" } });
    expect(await running()).toHaveLength(50);
    for (let round = 0, runs = await running(); runs.length > 0; runs = await running()) {
      const now = later(round++ / 60);
      await Promise.all(runs.map(({ id }) => advanceRun(id, () => now)));
    }

    const [unit, limit] = budgets.task ? ["tokens", 35_000] : ["usd", 0.22];
    expect(billed[unit]).toBeLessThanOrEqual(limit);
    expect(billed[unit]).toBeGreaterThan(limit * 0.7);
    expect((await getWorkspaceBudget(callerOf(app.owner, NOON))).used[unit]).toBeCloseTo(billed[unit], 9);
    const failed = await db().run.findMany({ where: { status: "failed" } });
    expect(failed.map(({ reason }) => reason.code)).toEqual(Array(50 - app.model.requests.length).fill("budgetSpent"));
    expect(await alerts()).toHaveLength(1);
  });

  it("says what is used and when it resets, and lets the task run again then", async () => {
    await db().user.update({ where: { id: app.owner.userId }, data: { timezone: "Asia/Tokyo" } });
    const task = await paused({ budget: daily(50_000) });
    app.model.script = () => using(49_000);
    await ran(task);
    expect((await ran(task, later(2.99))).reason).toMatch(
      /task’s daily budget of 50,000 tokens: it has used 49,000.*start of 2024-03-05 \(Asia\/Tokyo\)\. Raise it/,
    );
    expect(await getTaskBudget(callerOf(app.owner, NOON), task)).toMatchObject({
      used: { tokens: 49_000 },
      resetsAt: later(3).toISOString(),
    });
    expect(await ran(task, later(3))).toMatchObject({ status: "succeeded" });
    expect(app.model.requests).toHaveLength(2);
  });

  it("waits for a call in flight, but counts a dead worker's as spent", async () => {
    const task = await paused({ maxConcurrency: 2, budget: daily(50_000) });
    const [first, second] = [await started(task), await started(task)];
    const { workspaceId, userId } = app.owner;
    const leaseToken = crypto.randomUUID();
    await db().run.update({ where: { id: first }, data: { leaseToken } });
    await reserve(
      { leaseToken, runId: first, workspaceId, taskId: task.id, agentId: task.agentId, userId },
      { inputTokens: 41_000, mostOutputTokens: 8000, cappedOutputTokens: 8000, prices: null },
      { limit: 1e6, reportedTokens: 0 },
      NOON,
    );
    await finish(second, () => NOON);
    expect(await getRun(app.owner, { id: second })).toMatchObject({ status: "running", retryCount: 0 });
    expect(await used()).toBe(0);

    await finish(first, () => later(1));
    expect((await getRun(app.owner, { id: first })).reason).toContain("it has used 49,000");
    expect(app.model.requests).toEqual([]);
  });

  it.each([using(9000), { usage: null }])("stops a run at its own tokens, given %j", async (reply) => {
    app.model.script = ({ attempt }) => ({ ...reply, toolCalls: [{ name: "absent", input: { attempt } }] });
    expect((await ran(await paused({ maxRunTokens: 30_000 }))).reason).toMatch(
      /cap of 30,000 tokens for one run.*task’s settings/,
    );
    expect(await used()).toBeLessThanOrEqual(30_000);
    expect(app.model.requests.length).toBeGreaterThan(1);
    app.configure({ CARILLON_MAX_RUN_TOKENS: "100" });
    expect((await chatted()).reason).toContain("CARILLON_MAX_RUN_TOKENS");
  });

  it("in dollars needs prices", async () => {
    app.configure(PRICES);
    await setWorkspaceBudget(app.owner, { budget: { period: "month", usd: 5 } });
    app.configure({});
    expect((await chatted()).reason).toMatch(/workspace’s budget is in dollars.*no prices.*CARILLON_MODEL_INPUT_PRICE/);
    expect(app.model.requests).toEqual([]);
  });

  it("is named when it cuts an answer short", async () => {
    const task = await paused({ budget: daily(50_000) });
    app.model.script = ({ attempt }) => ({ ...using(attempt ? 1 : 42_000), finishReason: "length" });
    expect((await ran(task)).reason).toMatch(/cut short at 8,000 tokens.*CARILLON_CAPPED_OUTPUT_TOKENS/);
    expect((await ran(task)).reason).toContain("all that was left of the task’s budget");
    expect(app.model.requests[1].body.max_tokens).toBeLessThan(8000);
  });

  it("reaches a model that takes its limit only under the newer name", async () => {
    const error = { message: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead." };
    app.model.script = ({ body }) => (body.max_tokens ? { status: 400, error } : `Up to ${body.max_completion_tokens}`);
    expect(await ran(await paused({ budget: daily(50_000) }))).toMatchObject({ output: "Up to 8000" });
  });

  it("warns once a period at 80%: a task's owner, and the admins for the workspace", async () => {
    app.configure(PRICES);
    const [admin, member] = [await givenTeammate(app.owner, "admin"), await givenTeammate(app.owner)];
    await setWorkspaceBudget(admin, { budget: { period: "month", usd: 4 } });
    const task = await paused({ budget: daily(1_000_000) }, member);
    const counts = [];
    for (const [tokens, now] of [
      [799_999, NOON],
      [1, NOON],
      [1, NOON],
      [800_000, later(24)],
    ]) {
      app.model.script = () => using(tokens);
      await ran(task, now, member);
      counts.push((await alerts()).length);
    }
    expect(counts).toEqual([0, 1, 1, 4]);
    const told = async ({ userId }) =>
      (await alerts()).filter((alert) => alert.userId === userId).map(({ reason }) => explainReason(reason, "en"));
    expect(await told(member)).toEqual(Array(2).fill(expect.stringContaining("800,000 of 1,000,000 tokens")));
    expect(await told(admin)).toEqual([expect.stringContaining("monthly budget is nearly spent: $3.20 of $4.00")]);
  });

  it.each([1500, 4000, 7000, 14_000])(
    "warns before it stops a task whose runs use %i tokens of 20,000",
    async (tokens) => {
      const task = await paused({ budget: daily(20_000) });
      app.model.script = () => using(tokens);
      const warnedBefore = [];
      do warnedBefore.push((await alerts()).length);
      while ((await ran(task)).status === "succeeded");
      expect([warnedBefore.at(-1), (await alerts()).length]).toEqual([1, 1]);
      // Not at once, either.
      expect(warnedBefore.filter(Boolean).length).toBeLessThanOrEqual(2);
    },
  );

  it("warns the admins when a far larger call is the first to be stopped", async () => {
    const member = await givenTeammate(app.owner);
    const large = await paused({ prompt: "1, ".repeat(7000) }, member);
    await setWorkspaceBudget(app.owner, { budget: daily(50_000) });
    app.model.script = () => using(35_000);
    await chatted();
    expect(await alerts()).toEqual([]);
    expect(await ran(large, NOON, member)).toMatchObject({ status: "failed" });
    expect(await alerts()).toMatchObject([{ userId: app.owner.userId, reason: { code: "budgetNearlySpent" } }]);
  });

  it("on a heartbeat points to the Heartbeat page", async () => {
    const rest = await restAs(app.owner);
    const { body: agent } = await rest("PATCH", "/agents/default", {
      heartbeat: { checklist: "- Look", budget: daily(50_000) },
    });
    const task = { id: agent.heartbeat.taskId };
    app.model.script = () => using(49_000);
    await ran(task);
    const words = expect.stringMatching(/heartbeat’s daily budget.*on the Heartbeat page/);
    expect((await rest("GET", "/inbox?kind=alert")).body.items).toMatchObject([
      { reason: words, heartbeatAgentId: agent.id },
    ]);
    expect(await ran(task)).toMatchObject({ reason: words });
  });
});

describe("what can never run", () => {
  const fields = { name: "Digest", prompt: "Sum up", schedule: cron("0 9 * * *") };

  it.each([
    [{ budget: daily(2500) }, "budget", /at least [\d,]+ tokens, and this budget is 2,500/],
    [{ maxRunTokens: 2500 }, "maxRunTokens", /this cap is 2,500/],
    [{ budget: { period: "month", usd: 5 } }, "budget", /no prices.*CARILLON_MODEL_INPUT_PRICE/],
    [{ success: { tools: ["web_fecth"] } }, "success.tools", /no tool “web_fecth”.*nearest are web_fetch,/],
    [{ success: { tools: ["shell", "sql_query"] } }, "success.tools", /no tool “sql_query”/],
    [{ success: { tools: ["nothing_to_report"] } }, "success.tools", /no tool/],
    [{ success: { tools: ["report_failure"] } }, "success.tools", /no tool/],
  ])("is refused in a new task, an edit and a test run: %j", async (rule, field, words) => {
    const rest = await restAs(app.owner);
    const task = await paused();
    const refusal = { status: 400, body: { field, message: expect.stringMatching(words) } };
    expect(await rest("POST", "/tasks", { ...fields, ...rule })).toMatchObject(refusal);
    expect(await rest("PATCH", `/tasks/${task.id}`, rule)).toMatchObject(refusal);
    expect(await rest("POST", "/test-runs", { prompt: "Try", ...rule })).toMatchObject(refusal);
    expect(await db().task.findMany()).toMatchObject([{ revision: 1 }]);
    expect((await rest("POST", "/tasks", { ...fields, ...rule, type: "text" })).status).toBe(201);
  });

  it("is refused in a heartbeat, in a workspace's budget, and in a task that the workspace can't afford", async () => {
    app.configure(PRICES);
    const rest = await restAs(app.owner);
    const beat = await rest("PATCH", "/agents/default", { instructions: "New", heartbeat: { budget: daily(2500) } });
    expect(beat).toMatchObject({ status: 400, body: { field: "heartbeat.budget" } });
    expect((await rest("GET", "/agents/default")).body.instructions).not.toBe("New");
    for (const budget of [daily(2500), { period: "day", usd: 0.001 }])
      expect(await rest("PATCH", "/usage/budget", { budget })).toMatchObject({
        status: 400,
        body: { field: "budget" },
      });

    await rest("PATCH", "/usage/budget", { budget: daily(15_000) });
    const { body } = await rest("POST", "/tasks", { ...fields, prompt: "1, ".repeat(7000) });
    expect(body.message).toMatch(/the workspace’s budget is 15,000.*Usage page/);
  });

  it("depends on the agent's tools, and never stands in the way of a pause", async () => {
    const rest = await restAs(app.owner);
    const watcher = await givenTask(app.owner, { success: { tools: ["Web_Fetch"] } });
    await db().agent.updateMany({ data: { disabledToolsets: ["web", "http", "sandbox", "tasks"] } });
    expect(await ran(await paused({ budget: daily(2500) }))).toMatchObject({ status: "succeeded" });
    expect((await rest("POST", "/test-runs", { taskId: watcher.id })).body.field).toBe("success.tools");
    expect((await rest("PATCH", `/tasks/${watcher.id}`, { enabled: false })).status).toBe(200);
  });

  it("lets a change through that repeats the settings which can't run", async () => {
    const rest = await restAs(app.owner);
    const { id, prompt } = await givenTask(app.owner);
    await rest("PATCH", "/agents/default", { heartbeat: { enabled: true, checklist: "Check the disk" } });
    const budget = daily(2500);
    await db().task.updateMany({ data: { budget } });
    expect((await rest("PATCH", `/tasks/${id}`, { enabled: false, prompt, budget })).status).toBe(200);
    expect((await rest("PATCH", `/tasks/${id}`, { prompt: "Another" })).status).toBe(400);
    const heartbeat = { enabled: false, checklist: "Check the disk", budget };
    expect((await rest("PATCH", "/agents/default", { heartbeat })).status).toBe(200);
    expect((await rest("PATCH", "/agents/default", { heartbeat: { enabled: true } })).status).toBe(400);
  });

  it("asks room for one call if the required tool ends the run", async () => {
    const { needed } = await paused({ quiet: true, budget: daily(1) }).catch(({ values }) => values);
    app.model.script = () => call("nothing_to_report", {});
    const task = await paused({ quiet: true, success: { tools: ["nothing_to_report"] }, budget: daily(needed) });
    expect(await ran(task)).toMatchObject({ status: "succeeded", output: null });
  });

  it.each([undefined, { tools: ["write_notes"] }])(
    "ends at the figure that the refusal names, given success %j",
    async (success) => {
      const { needed } = await paused({ success, budget: daily(1) }).catch(({ values }) => values);
      app.model.script = ({ body }) => ({
        ...using(Math.ceil(JSON.stringify(body).length / 4), 20),
        ...(success && body.messages.at(-1).role !== "tool" && call("write_notes", { notes: "Seen" })),
      });
      await expect(paused({ success, budget: daily(needed - 1) })).rejects.toMatchObject({ field: "budget" });
      const [enough, short] = [await paused({ success, budget: daily(needed) }), await paused({ success })];
      await db().task.update({ where: { id: short.id }, data: { budget: daily(Math.floor(needed * 0.85)) } });
      expect([(await ran(enough)).status, (await ran(short)).status]).toEqual(["succeeded", "failed"]);
    },
  );

  it("fails a test run that needs more than the task's whole budget, and spends none of that", async () => {
    const rest = await restAs(app.owner);
    const task = await paused({ budget: daily(20_000) });
    app.model.script = ({ attempt }) => ({ ...using(9000), toolCalls: [{ name: "absent", input: { attempt } }] });
    const { body: test } = await rest("POST", "/test-runs", { taskId: task.id });
    await tick(new Date());
    await finish(test.id);
    expect((await getRun(app.owner, test)).reason).toMatch(/whole daily budget of 20,000 tokens: it has used 18,000/);
    expect((await getTaskBudget(app.owner, task)).used.tokens).toBe(0);
  });
});

it("forecasts from a test run, then from history with its quiet runs", async () => {
  const rest = await restAs(app.owner);
  const page = await serveOnLoopback((_, response) => void response.end("Unchanged"));
  app.configure({ ...PRICES, CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
  const task = await paused({ precheck: { url: page.url, runWhen: "changed" } });
  const forecast = (fields = {}) => getForecast(app.owner, { schedule: cron("0 * * * *"), taskId: task.id, ...fields });
  expect(await forecast()).toMatchObject({ runsPerMonth: 730, tokensPerRun: null, costUsdPerRun: null, basis: null });

  app.model.script = () => using(900, 100);
  const { body: test } = await rest("POST", "/test-runs", { name: "Try", prompt: "Try it" });
  await tick(new Date());
  await finish(test.id);
  expect(await forecast({ testRunId: test.id })).toMatchObject({ tokensPerRun: 1000, basis: "testRun" });
  await expect(
    getForecast(await givenTeammate(app.owner), { schedule: task.schedule, testRunId: test.id }),
  ).rejects.toMatchObject({ code: "not_found" });

  expect(await ran(task)).toMatchObject({ inputTokens: 900, outputTokens: 100 });
  for (const hours of [1, 2, 3]) await ran(task, later(hours));
  expect(await forecast()).toMatchObject({
    tokensPerRun: 250,
    costUsdPerRun: expect.closeTo(0.0007, 9),
    basis: "history",
  });

  await db().workspace.updateMany({ data: { retention: { days: 7 }, sweptAt: null } });
  await db().taskMemory.deleteMany();
  await db().precheckSnapshot.deleteMany();
  for (const hours of [240, 241, 242, 243]) await ran(task, later(hours));
  await prune(later(244));
  expect(await db().run.count({ where: { taskId: task.id } })).toBe(5);
  expect(await forecast()).toMatchObject({ tokensPerRun: 250 });
  await page.stop();
});

it("sets, audits and removes the workspace's budget over REST, and names the field of a bad request", async () => {
  const rest = await restAs(app.owner);
  await rest("PATCH", "/usage/budget", { budget: daily(100_000) });
  expect((await rest("GET", "/usage/budget")).body).toMatchObject({
    budget: daily(100_000),
    used: { tokens: 0, usd: 0 },
  });
  expect((await rest("PATCH", "/usage/budget", { budget: null })).body.budget).toBeNull();
  expect(await db().auditEvent.count({ where: { action: "workspace.budgetChanged" } })).toBe(2);
  expect((await rest("GET", "/usage?from=2024/3/1&to=2024-03-02")).body.days).toHaveLength(2);

  for (const [request, field] of [
    [["PATCH", "/usage/budget", { budget: { period: "day" } }], "budget"],
    [["PATCH", "/usage/budget", { budget: daily(-1) }], "budget.tokens"],
    [["GET", "/usage?from=2024-02-30"], "from"],
    [["GET", "/usage?from=2024-03-02&to=2024-03-01"], "to"],
    [["GET", "/usage?from=2020-01-01&to=2024-03-01"], "from"],
  ]) {
    expect(await rest(...request)).toMatchObject({ status: 400, body: { field } });
  }
});
