import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { type MockModel, NEVER, startMockModel } from "../support/mock-model";
import { serveOnLoopback } from "../support/net";
import { call, inTurn } from "../support/scripts";
import { initEnv, startServer } from "../support/server";
import { databaseKinds, freshStorage } from "../support/storage";
import { eventually } from "../support/wait";

let model: MockModel;
beforeAll(async () => {
  model = await startMockModel(({ attempt }) =>
    attempt === 0 ? { text: "Half of an", holdUntil: NEVER } : "The whole answer",
  );
});
afterAll(() => model.stop());

const yearly = { kind: "cron", cron: "0 0 29 2 *", timezone: "UTC" };
const inMs = (ms: number) => ({ kind: "once", runAt: new Date(Date.now() + ms).toISOString() });

async function start(env: Record<string, string>) {
  const server = await startServer(env);
  onTestFinished(async () => void (await server.kill()));
  return server;
}

describe.each(databaseKinds)("on the %s database", (kind) => {
  it("finishes the run after kill -9 and a restart, and loses no acknowledged write or pause", async () => {
    const env = { ...(await freshStorage(kind)), ...initEnv, ...model.env, CARILLON_LEASE_SECONDS: "5" };
    const prompt = `Killed on ${kind}`;
    const first = await start(env);
    await first.api("GET", "/tasks");
    const { body: task } = await first.api("POST", "/tasks", { name: "Job", prompt, schedule: inMs(3000) });
    await eventually(() => expect(model.requestsFor(prompt)).toHaveLength(1));
    const { body: paused } = await first.api("POST", "/tasks", { name: "Paused", prompt: "Hi", schedule: yearly });
    await first.api("POST", `/tasks/${paused.id}/pause`);
    // Due before the reminder, so it would have fired by the time that one has.
    expect((await first.api("PATCH", `/tasks/${paused.id}`, { schedule: inMs(3000) })).status).toBe(200);
    const { body: reminder } = await first.api("POST", "/tasks", {
      name: "Soon",
      type: "text",
      prompt: "Hi",
      schedule: inMs(3000),
    });

    const acknowledged: string[] = [];
    const writers = Array.from({ length: 4 }, async () => {
      for (let n = 0; n < 1000; n += 1)
        acknowledged.push(
          (await first.api("POST", "/tasks", { name: "Write", prompt: "Hi", schedule: yearly })).body.id,
        );
    });
    const writing = Promise.allSettled(writers);
    await eventually(() => expect(acknowledged.length).toBeGreaterThan(30));
    await first.kill();
    await writing;

    const { api } = await start(env);
    const stored = (await api("GET", "/tasks?limit=1000")).body.items.map(({ id }) => id);
    expect(stored).toEqual(expect.arrayContaining(acknowledged));

    const [run] = await eventually(async () => {
      const { items } = (await api("GET", `/tasks/${task.id}/runs`)).body;
      expect(items).toMatchObject([{ status: "succeeded", output: "The whole answer" }]);
      expect((await api("GET", `/tasks/${reminder.id}/runs`)).body.items).toMatchObject([{ status: "succeeded" }]);
      return items;
    });
    const { items: messages } = (await api("GET", `/conversations/${run.conversationId}/messages`)).body;
    expect(messages.map(({ text }) => text)).toEqual(["The whole answer", prompt]);
    expect((await api("GET", `/tasks/${paused.id}`)).body.status).toBe("paused");
    expect((await api("GET", `/tasks/${paused.id}/runs`)).body.items).toEqual([]);
  });

  it("hands a run over on SIGTERM, with no wait for its lease", async () => {
    const env = { ...(await freshStorage(kind)), ...initEnv, ...model.env, CARILLON_LEASE_SECONDS: "3600" };
    const prompt = `Stopped on ${kind}`;
    const first = await start(env);
    const { body: task } = await first.api("POST", "/tasks", { name: "Job", prompt, schedule: yearly });
    const { body: run } = await first.api("POST", `/tasks/${task.id}/run`);
    await eventually(() => expect(model.requestsFor(prompt)).toHaveLength(1));
    expect(await first.stop()).toBe(0);

    const { api } = await start(env);
    await eventually(async () => expect((await api("GET", `/runs/${run.id}`)).body.status).toBe("succeeded"));
  });
});

it("repeats neither of two tool calls for a kill between them, and keeps the second's approval over the restart", async () => {
  const posts: string[] = [];
  const service = await serveOnLoopback((request, response) => response.end(`Post ${posts.push(request.url)}`));
  const post = (path: string) => call("http_request", { method: "POST", url: service.url + path }).toolCalls[0];
  const agent = await startMockModel(inTurn({ toolCalls: [post("/first"), post("/second")] }, null, "Both done"));
  onTestFinished(async () => void (await Promise.all([service.stop(), agent.stop()])));
  const env = { ...(await freshStorage()), ...initEnv, ...agent.env, CARILLON_ALLOWED_HOSTS: "127.0.0.1" };

  let server = await start(env);
  const { body: task } = await server.api("POST", "/tasks", { name: "Job", prompt: "Post twice", schedule: yearly });
  const { body: run } = await server.api("POST", `/tasks/${task.id}/run`);
  const requestNumber = (count: number) =>
    eventually(async () => {
      const { items } = (await server.api("GET", `/runs/${run.id}/approvals`)).body;
      expect(items).toHaveLength(count);
      return items[0];
    });
  await server.api("POST", `/approvals/${(await requestNumber(1)).id}/decide`, { decision: "once" });
  await requestNumber(2);
  await server.kill();

  server = await start(env);
  expect((await server.api("GET", "/inbox?unread=true")).body.items).toMatchObject([
    { kind: "approval", runId: run.id },
  ]);
  await server.api("POST", `/approvals/${(await requestNumber(2)).id}/decide`, { decision: "once" });
  await eventually(async () => expect((await server.api("GET", `/runs/${run.id}`)).body.output).toBe("Both done"));
  expect([posts, agent.requests.length]).toEqual([["/first", "/second"], 2]);
});

it("carries a script on after kill -9, and repeats none of its finished calls", async () => {
  const seen: string[] = [];
  const service = await serveOnLoopback(({ url }, response) => {
    if (seen.push(url) !== 2) response.end(`Reply ${seen.length}`);
  });
  const code = `const send = (method, path) => tools.http_request({ method, url: "${service.url}" + path });
    const mark = Math.random() + "-" + Date.now();
    const first = await send("POST", "/write?" + mark);
    const second = await send("GET", "/read?" + mark);
    return first.text + ", " + second.text`;
  const agent = await startMockModel(inTurn(call("run_script", { code }), ([result]) => result));
  onTestFinished(async () => void (await Promise.all([service.stop(), agent.stop()])));
  const settings = { CARILLON_ALLOWED_HOSTS: "127.0.0.1", CARILLON_LEASE_SECONDS: "5" };
  const env = { ...(await freshStorage()), ...initEnv, ...agent.env, ...settings };

  const first = await start(env);
  const { body: task } = await first.api("POST", "/tasks", { name: "Job", prompt: "Run it", schedule: yearly });
  const grants = [{ tool: "http_request", scope: new URL(service.url).host }];
  await first.api("POST", `/tasks/${task.id}/grants`, { grants });
  const { body: run } = await first.api("POST", `/tasks/${task.id}/run`);
  await eventually(() => expect(seen).toHaveLength(2));
  await first.kill();

  const { api } = await start(env);
  await eventually(async () => expect((await api("GET", `/runs/${run.id}`)).body.output).toBe("Reply 1, Reply 3"));
  const read = seen[0].replace("write", "read");
  expect([seen.slice(1), agent.requests.length]).toEqual([[read, read], 2]);
});
