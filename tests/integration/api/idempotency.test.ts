import { describe, expect, it } from "vitest";
import { appRouter } from "@/api/root";
import { db } from "@/server/database/client";
import { once } from "@/server/idempotency";
import { cron, givenOutsider, givenTask, givenTeammate, restAs, setUpApp } from "../../support/app";

const app = setUpApp();
const TASK = { name: "Digest", prompt: "Summarise yesterday", schedule: cron("0 9 * * *") };
const keyed = (key: string) => ({ "idempotency-key": key });

describe.each(["creating a task", "Run now"])("%s", (operation) => {
  async function given() {
    const rest = await restAs(app.owner);
    if (operation !== "Run now")
      return { send: (headers = {}) => rest("POST", "/tasks", TASK, headers), made: () => db().task.count() };
    const { id } = await givenTask(app.owner);
    return { send: (headers = {}) => rest("POST", `/tasks/${id}/run`, {}, headers), made: () => db().run.count() };
  }

  it("happens once for twenty requests at the same moment, and all get the same answer", async () => {
    const { send, made } = await given();
    const answers = await Promise.all(Array.from({ length: 20 }, () => send(keyed("a"))));

    const firsts = answers.filter(({ headers }) => !headers.has("idempotent-replayed"));
    expect(firsts).toHaveLength(1);
    expect(firsts[0].status).toBeLessThan(300);
    for (const { status, body } of answers) expect([status, body]).toEqual([firsts[0].status, firsts[0].body]);
    expect(await made()).toBe(1);
    expect(await db().workspace.findFirst()).toMatchObject({ taskCount: 1 });
    expect(await db().auditEvent.count({ where: { action: "task.created" } })).toBe(1);
  });

  it("happens again with another key, with none, and after a day", async () => {
    const { send, made } = await given();
    const age = (hours: number) =>
      db().idempotencyKey.updateMany({ data: { createdAt: new Date(Date.now() - hours * 3_600_000) } });
    for (const headers of [keyed("a"), keyed("b"), {}, {}]) await send(headers);
    await age(23.9);
    await send(keyed("a"));
    expect(await made()).toBe(4);

    await age(24.1);
    await send(keyed("a"));
    expect([await made(), await db().idempotencyKey.count()]).toEqual([5, 1]);
  });

  it.each(["", '""', "k".repeat(256)])("refuses a blank or overlong key (%#)", async (key) => {
    const { send, made } = await given();
    const { status, body } = await send(keyed(key));
    expect([status, body.message]).toEqual([400, "Idempotency-Key: This must have from 1 to 255 characters."]);
    expect(await made()).toBe(0);
  });
});

it("refuses a used key for another body, task or route, even in a race", async () => {
  const rest = await restAs(app.owner);
  const race = await Promise.all([..."abcdef"].map((name) => rest("POST", "/tasks", { ...TASK, name }, keyed("a"))));
  expect(race.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409, 409, 409]);
  expect(await db().task.count()).toBe(1);

  const [one, other] = [await givenTask(app.owner), await givenTask(app.owner)];
  await rest("POST", `/tasks/${one.id}/run`, {}, keyed("b"));
  for (const key of ["a", "b"]) {
    expect(await rest("POST", `/tasks/${other.id}/run`, {}, keyed(key))).toMatchObject({
      status: 409,
      body: { field: "Idempotency-Key", message: expect.stringContaining("a different request") },
    });
  }
  expect(await db().run.count()).toBe(1);
});

it("knows a repeat however its JSON is laid out, with the key in quotes, and from the user's other API key", async () => {
  const first = await (await restAs(app.owner))("POST", "/tasks", TASK, keyed("a"));
  const schedule = { timezone: "UTC", cron: "0 9 * * *", kind: "cron" };
  const relaid = JSON.stringify({ schedule, prompt: TASK.prompt, name: TASK.name }, null, 4);
  expect((await (await restAs(app.owner))("POST", "/tasks", relaid, keyed('"a"'))).body).toEqual(first.body);
});

it("keeps each member's keys apart", async () => {
  for (const actor of [app.owner, await givenTeammate(app.owner), await givenOutsider()]) {
    const { body } = await (await restAs(actor))("POST", "/tasks", TASK, keyed("a"));
    expect(body.owner.id).toBe(actor.userId);
  }
});

it("spends no key on a refusal, and answers a repeat that would now be refused", async () => {
  const rest = await restAs(app.owner);
  app.configure({ CARILLON_MAX_TASKS: "1" });
  expect((await rest("POST", "/tasks", { ...TASK, agentId: "nobody" }, keyed("a"))).status).toBeGreaterThan(399);

  const answers = await Promise.all([1, 2, 3].map(() => rest("POST", "/tasks", TASK, keyed("a"))));
  expect(answers.map(({ status }) => status)).toEqual([201, 201, 201]);
});

it("doesn't bring a deleted task back", async () => {
  const rest = await restAs(app.owner);
  const { body: task } = await rest("POST", "/tasks", TASK, keyed("a"));
  await rest("DELETE", `/tasks/${task.id}`);
  expect((await rest("POST", "/tasks", TASK, keyed("a"))).status).toBe(404);
  expect(await db().task.count()).toBe(1);
});

describe("other requests that make something", () => {
  async function browserOf({ userId, workspaceId }, idempotencyKey: string) {
    const { slug } = await db().workspace.findUniqueOrThrow({ where: { id: workspaceId } });
    return appRouter.createCaller({ userId, workspaceSlug: slug, locale: "en", idempotencyKey });
  }

  it.each([
    ["/topics", { name: "Ops" }, "topic"],
    ["/conversations", {}, "conversation"],
    ["/channels", { name: "Hook", kind: "webhook", url: "https://example.com/hook" }, "channel"],
  ])("POST %s makes one for ten requests at once", async (path, body, table) => {
    const rest = await restAs(app.owner);
    const answers = await Promise.all(Array.from({ length: 10 }, () => rest("POST", path, body, keyed("a"))));
    expect(answers.map(({ status, body }) => [status, body])).toEqual(Array(10).fill([201, answers[0].body]));
    expect(answers.filter(({ headers }) => headers.has("idempotent-replayed"))).toHaveLength(9);
    expect(await db()[table].count()).toBe(1);
  });

  it("gives a browser's retry the same token, which is not stored in clear", async () => {
    const browser = await browserOf(app.owner, "a");
    const first = await browser.accounts.createKey({ name: "CI" });
    expect(await browser.accounts.createKey({ name: "CI" })).toEqual(first);
    expect(await db().apiKey.count()).toBe(1);
    expect(JSON.stringify(await db().idempotencyKey.findMany())).not.toContain(first.key);
  });

  it("takes another input, key or member for another attempt, and spends no key on a refusal", async () => {
    const browser = await browserOf(app.owner, "a");
    app.configure({ CARILLON_MAX_NAME_CHARS: "2" });
    await expect(browser.tasks.create(TASK)).rejects.toMatchObject({ code: "BAD_REQUEST" });
    app.configure({});
    await Promise.all([browser.tasks.create(TASK), browser.tasks.create(TASK)]);
    expect(await db().task.count()).toBe(1);
    await browser.tasks.create({ ...TASK, name: "Other" });
    await (await browserOf(app.owner, "b")).tasks.create(TASK);
    await (await browserOf(await givenTeammate(app.owner), "a")).tasks.create(TASK);
    expect(await db().task.count()).toBe(4);
  });

  it("doesn't repeat work that was cut off, and says that it may have gone through", async () => {
    const attempt = { key: "a", workspaceId: null, holder: app.owner.userId, request: "import" };
    await new Promise((begun) => void once(attempt, () => new Promise(() => begun(null))));
    const later = new Date(Date.now() + 3 * 60_000);
    await expect(once(attempt, async () => "again", undefined, later)).rejects.toThrow("outcomeUnknown");
    await db().idempotencyKey.deleteMany();
  });
});
