import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { handleRest } from "@/api/rest/handler";
import { db } from "@/server/database/client";
import { at, cron, givenTask, givenTeammate, restAs, setUpApp, tick } from "../../support/app";

const app = setUpApp();
let api: Awaited<ReturnType<typeof restAs>>;
beforeEach(async () => {
  api = await restAs(app.owner);
});
afterEach(() => vi.useRealTimers());

const valid = { name: "Digest", prompt: "Summarise yesterday", schedule: cron("0 9 * * 1-5") };

describe("tasks", () => {
  it("fills in the defaults, and the zone from the profile", async () => {
    vi.setSystemTime(at("00:00"));
    await db().user.update({ where: { id: app.owner.userId }, data: { timezone: "Asia/Kolkata" } });
    const { status, body } = await api("POST", "/tasks", { ...valid, schedule: { kind: "cron", cron: "0 10 * * *" } });
    expect(status).toBe(201);
    expect(body).toMatchObject({
      type: "agent",
      enabled: true,
      status: "active",
      version: 1,
      target: { mode: "new" },
      schedule: { timezone: "Asia/Kolkata" },
      nextRunAt: "2024-03-04T04:30:00.000Z",
      saveToInbox: true,
      graceSeconds: 300,
      timeoutSeconds: 600,
      maxConcurrency: 1,
    });
    expect((await api("POST", "/schedules/preview", { schedule: body.schedule })).body.next[0]).toBe(body.nextRunAt);
  });

  it("takes back a task as it was read, and answers 409 to a stale version", async () => {
    const { body: task } = await api("POST", "/tasks", { ...valid, agentId: "default" });
    const path = `/tasks/${task.id}`;
    expect((await api("PATCH", path, { ...task, name: "New" })).body).toMatchObject({
      name: "New",
      version: 2,
      nextRunAt: task.nextRunAt,
    });
    expect((await api("PATCH", path, { ...task, name: "Lost" })).status).toBe(409);
    expect((await api("DELETE", path)).body).toMatchObject({ name: "New" });
    expect([(await api("GET", path)).status, (await api("GET", "/tasks")).body.items]).toEqual([404, []]);
  });

  it("keeps a user's text exactly, and searches it as text", async () => {
    const text = `  <b>50%</b> '); DROP TABLE tasks;-- \\ {x} $1 😀\r\n`;
    const { body: task } = await api("POST", "/tasks", { ...valid, name: text, prompt: text, type: "text" });
    await api("POST", "/tasks", { ...valid, name: "500" });
    const { body: run } = await api("POST", `/tasks/${task.id}/run`);
    await tick(new Date());
    expect((await api("GET", `/runs/${run.id}`)).body).toMatchObject({ output: text, taskName: text.trim() });
    expect((await api("GET", "/tasks?search=50%25")).body.items).toMatchObject([
      { id: task.id, recentRuns: [{ status: "succeeded" }] },
    ]);
  });

  it("pages newest first through rows of one instant, even as they are deleted", async () => {
    const ids = [];
    for (let n = 0; n < 7; n += 1) ids.push((await givenTask(app.owner)).id);
    const seen = [];
    for (let cursor = ""; cursor !== null; ) {
      const { body } = await api("GET", `/tasks?limit=3&cursor=${cursor}`);
      seen.push(...body.items.map((task) => task.id));
      await api("DELETE", `/tasks/${seen.at(-1)}`);
      cursor = body.nextCursor;
    }
    expect(seen).toEqual(ids.sort().reverse());
  });

  it("cancels a run that is open, and refuses one that ended otherwise", async () => {
    const task = await givenTask(app.owner, { type: "text", enabled: false });
    const [first, second] = [await api("POST", `/tasks/${task.id}/run`), await api("POST", `/tasks/${task.id}/run`)];
    expect((await api("POST", `/runs/${first.body.id}/cancel`)).body).toMatchObject({
      status: "cancelled",
      reason: "Cancelled by Owner.",
    });
    await tick(new Date());
    expect((await api("POST", `/runs/${second.body.id}/cancel`)).status).toBe(409);
    expect((await api("GET", `/tasks/${task.id}/runs`)).body.items).toMatchObject([
      { status: "succeeded" },
      { status: "cancelled" },
    ]);
  });
});

describe("bad input", () => {
  it.each([
    [{ name: undefined }, "name", "required"],
    [{ name: "  " }, "name", "empty"],
    [{ name: "x".repeat(201) }, "name", "200 characters"],
    [{ name: "a\0b" }, "name", "NUL"],
    [{ prompt: "\ud800" }, "prompt", "broken Unicode"],
    [{ prompt: "x".repeat(100_001) }, "prompt", "100,000 characters"],
    [{ prompt: 7 }, "prompt", "must be text"],
    [{ type: "shell" }, "type", "one of: agent, text"],
    [{ enabled: "no" }, "enabled", "true or false"],
    [{ enable: false }, "enable", "no such field"],
    [{ timeoutSeconds: 0 }, "timeoutSeconds", "at least 1"],
    [{ graceSeconds: 1e12 }, "graceSeconds", "at most"],
    [{ maxConcurrency: 1.5 }, "maxConcurrency", "whole number"],
    [{ agentId: "nobody" }, "agentId", "not found"],
    [{ target: { mode: "fixed" } }, "target.conversationId", "required"],
    [{ target: { mode: "fixed", conversationId: "x" } }, "target.conversationId", "not found"],
    [{ target: { mode: "new", topicId: "x" } }, "target.topicId", "not found"],
    [{ target: { mode: "channel" } }, "target.mode", "No chat is bound"],
    [{ deliverTo: [{ channelId: "x" }] }, "deliverTo.0.channelId", "not found"],
    [{ schedule: { kind: "weekly" } }, "schedule.kind", "cron, interval, days, once"],
    [{ schedule: cron("5 */40 9-17 * 1") }, "schedule.cron", "hour"],
    [{ schedule: { ...cron("0 9 * * *"), timezone: "CST" } }, "schedule.timezone", "CST"],
    [{ schedule: { kind: "cron", cron: "0 9 * * *", timeZone: "Asia/Tokyo" } }, "schedule.timeZone", "no such field"],
    [{ schedule: { kind: "interval", everySeconds: 59 } }, "schedule.everySeconds", "60"],
    [{ schedule: { kind: "once", runAt: "2020-01-01T00:00:00Z" } }, "schedule.runAt", "UTC"],
  ])("names the field and the cause (case %#)", async (change, field, cause) => {
    const { status, body } = await api("POST", "/tasks", { ...valid, ...change });
    expect([400, 404]).toContain(status);
    expect(body).toMatchObject({ field, message: expect.stringMatching(new RegExp(`^${field}: .*${cause}`)) });
    expect(await db().workspace.findMany({ include: { tasks: true } })).toMatchObject([{ taskCount: 0, tasks: [] }]);
  });

  it.each([
    ["POST", "/tasks", "{", 400, "not valid JSON"],
    ["POST", "/tasks", "[]", 400, "JSON object"],
    ["POST", "/tasks", `"${"x".repeat(2 * 1024 * 1024)}"`, 413, "limit of 2 MB."],
    ["POST", "/import/qwenpaw", `"${"x".repeat(2 * 1024 * 1024)}"`, 400, "object"],
    ["POST", "/import/qwenpaw", `"${"x".repeat(10 * 1024 * 1024)}"`, 413, "limit of 10 MB."],
    ["GET", "/tasks?limit=1001", undefined, 400, "limit: "],
    ["GET", "/runs?cursor=zzz", undefined, 400, "cursor: "],
    ["GET", "/tasks?search=%00", undefined, 400, "search: "],
    ["GET", "/tasks/%ff", undefined, 404, "Task not found"],
    ["GET", "/nothing", undefined, 404, "no such route"],
    ["PUT", "/tasks", "{}", 405, "GET, POST"],
  ])("refuses a malformed request (case %#)", async (method, path, body, status, words) => {
    expect(await api(method, path, body)).toMatchObject({ status, body: { message: expect.stringContaining(words) } });
  });

  it("is never a 500, whatever one field holds", async () => {
    const { body: conversation } = await api("POST", "/conversations");
    const { body: task } = await api("POST", "/tasks", valid);
    const end = { until: "2099-01-01" };
    const schedules = [
      { ...cron("0 9 * * *"), dayMatch: "both", end },
      {
        kind: "interval",
        everySeconds: 600,
        timezone: "UTC",
        activeHours: { start: "09:00", end: "17:00", weekdays: [1] },
        end: { count: 2 },
      },
      { kind: "days", startAt: "2098-01-01T09:00:00Z", everyDays: 2, timezone: "UTC", end },
      { kind: "once", runAt: "2098-01-01T09:00:00Z" },
    ];
    const target = { mode: "fixed", conversationId: conversation.id };
    const requests = schedules.flatMap((schedule) => [
      ["POST", "/tasks", { ...valid, schedule, target, agentId: "default", graceSeconds: 1 }],
      ["PATCH", `/tasks/${task.id}`, { schedule, enabled: true, timeoutSeconds: 1 }],
      ["POST", "/schedules/preview", { schedule, after: "2030-01-01T00:00:00Z", count: 3 }],
      ["POST", `/conversations/${conversation.id}/messages`, { text: "Hi" }],
      ["POST", "/conversations", { title: "Hi", topicId: null }],
    ]);
    const odd = [
      "",
      "\0",
      "\ud800",
      "0000-01-01T00:00:00Z",
      "9999-12-31T23:59:59-23:00",
      "+275760-09-13T00:00:00Z",
      "9999-12-31",
      2 ** 31,
      1e308,
      -1,
      0,
      null,
    ];
    const pathsOf = (value): string[][] =>
      value && typeof value === "object"
        ? Object.keys(value).flatMap((key) => [[key], ...pathsOf(value[key]).map((path) => [key, ...path])])
        : [];

    const values = fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...odd) }, fc.jsonValue({ maxDepth: 2 }));
    const property = fc.asyncProperty(
      fc.constantFrom(...requests),
      fc.nat(),
      values,
      async ([method, route, template], pick, value) => {
        const body = structuredClone(template);
        const paths = pathsOf(body);
        const path = paths[pick % paths.length];
        path.slice(0, -1).reduce((parent, key) => parent[key], body)[path.at(-1)] = value;

        const response = await api(method, route, body);
        expect(response.status).toBeLessThan(500);
        if (response.status >= 400) expect(response.body.field).toEqual(expect.any(String));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 600 });
  });
});

describe("limits", () => {
  it("counts characters as people do", async () => {
    expect(
      (await api("POST", "/tasks", { ...valid, name: "😀".repeat(200), prompt: "字".repeat(100_000) })).status,
    ).toBe(201);
  });

  it("holds the task limit against a race, and frees a place on delete", async () => {
    app.configure({ CARILLON_MAX_TASKS: "2" });
    const results = await Promise.all([1, 2, 3, 4].map(() => api("POST", "/tasks", valid)));
    results.sort((a, b) => a.status - b.status);
    expect(results.map(({ status }) => status)).toEqual([201, 201, 409, 409]);
    expect(results[3].body.message).toContain("limit of 2 tasks");
    await api("DELETE", `/tasks/${results[0].body.id}`);
    expect((await api("POST", "/tasks", valid)).status).toBe(201);
  });

  it("limits requests for each key", async () => {
    app.configure({ CARILLON_MAX_REQUESTS_PER_MINUTE: "2" });
    const results = [await api("GET", "/tasks"), await api("GET", "/tasks"), await api("GET", "/tasks")];
    expect(results.map(({ status }) => status)).toEqual([200, 200, 429]);
    expect(Number(results[2].headers.get("retry-after"))).toBeGreaterThan(0);
    expect((await (await restAs(app.owner))("GET", "/tasks")).status).toBe(200);
  });
});

describe("reach", () => {
  async function givenEverything() {
    const conversation = (await api("POST", "/conversations")).body;
    const task = await givenTask(app.owner, {
      type: "text",
      target: { mode: "fixed", conversationId: conversation.id },
    });
    await tick(at("09:00"));
    const run = (await api("POST", `/tasks/${task.id}/run`)).body;
    return { tasks: task.id, runs: run.id, conversations: conversation.id };
  }

  it.each([undefined, "Bearer wrong", "Basic abc"])("answers 401 to the authorization %s", async (authorization) => {
    const response = await handleRest(
      new Request("http://carillon.test/api/v1/tasks", { headers: authorization && { authorization } }),
    );
    expect(response.status).toBe(401);
  });

  it("lets an admin take a task over and change it in bulk", async () => {
    const { tasks: id } = await givenEverything();
    const actor = await givenTeammate(app.owner, "admin");
    const admin = await restAs(actor);
    expect((await admin("POST", `/tasks/${id}/take-over`)).body).toMatchObject({ owner: { id: actor.userId } });
    expect((await admin("POST", "/tasks/bulk", { action: "resume", ids: [id] })).body).toMatchObject({ changed: 1 });
    expect((await admin("GET", "/tasks?owner=me&status=active&sort=name")).body.items).toMatchObject([{ id }]);
  });

  it("shows an admin a teammate's runs but not their output, and lets them pause but not edit or run", async () => {
    const ids = await givenEverything();
    const admin = await restAs(await givenTeammate(app.owner, "admin"));
    const path = `/tasks/${ids.tasks}`;
    expect((await admin("GET", `${path}/runs`)).body.items[1]).toMatchObject({
      status: "succeeded",
      output: null,
      conversationId: null,
    });
    expect((await admin("GET", `/conversations/${ids.conversations}/messages`)).status).toBe(404);
    expect([
      (await admin("PATCH", path, { prompt: "Mine" })).status,
      (await admin("POST", `${path}/run`)).status,
    ]).toEqual([403, 403]);
    expect((await admin("POST", `${path}/pause`)).body.status).toBe("paused");
  });

  it("puts a task's new conversations in its topic, where the topic's members see them", async () => {
    const { workspaceId } = app.owner;
    const teammate = await givenTeammate(app.owner);
    const members = { create: [app.owner, teammate].map(({ userId }) => ({ userId, workspaceId })) };
    const topic = await db().topic.create({ data: { workspaceId, name: "Ops", members } });
    await givenTask(app.owner, { type: "text", target: { mode: "new", topicId: topic.id } });
    await tick(at("09:00"));
    expect((await (await restAs(teammate))("GET", "/runs")).body.items).toMatchObject([
      { output: "Summarise yesterday" },
    ]);
  });
});
