import { expect, it } from "vitest";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { listMessages } from "@/features/conversations/server/messages";
import { getRun } from "@/features/runs/server/runs";
import { runTaskNow } from "@/features/tasks/server/change";
import { getTask } from "@/features/tasks/server/read";
import { db } from "@/server/database/client";
import { finish, givenTask, setUpApp, tick } from "../../support/app";
import { echo, latch } from "../../support/mock-model";
import { serveOnLoopback } from "../../support/net";
import { call, isSummary, textsIn } from "../../support/scripts";
import { eventually } from "../../support/wait";

const app = setUpApp({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
const sent = (request = app.model.requests.at(-1)) => textsIn(request).slice(1);

async function run(task: { id: string }) {
  const { id } = await runTaskNow(app.owner, task);
  await tick(new Date());
  await finish(id);
  return getRun(app.owner, { id });
}

async function say(id: string, text: string) {
  const result = await sendMessage(app.owner, { id, text });
  await tick(new Date());
  if (result.runId) await finish(result.runId);
  return result;
}

async function givenFixedTask(earlierRuns: number) {
  const { id: conversationId } = await createConversation(app.owner, {});
  const exchange = (n: number) => [
    { conversationId, role: "user" as const, text: "Check the database" },
    { conversationId, role: "assistant" as const, text: `Report ${String(n).padStart(4, "0")}` },
  ];
  await db().message.createMany({ data: Array.from({ length: earlierRuns }, (_, n) => exchange(n)).flat() });
  const target = { mode: "fixed", conversationId } as const;
  return { conversationId, ...(await givenTask(app.owner, { enabled: false, prompt: "Check the database", target })) };
}

it("costs no more a run after 5,000 runs than after 50, and keeps the stored history whole", async () => {
  app.model.script = (request) => (isSummary(request) ? "Sizes have been growing." : "Report next");
  const costs = [];
  for (const earlierRuns of [50, 5000]) {
    const task = await givenFixedTask(earlierRuns);
    await run(task);
    app.model.requests.length = 0;
    for (let n = 0; n < 12; n += 1) await run(task);

    costs.push(app.model.requests.map((request) => JSON.stringify(request.body).length).reduce((a, b) => a + b));
    expect(
      app.model.requests.filter(isSummary).map(({ prompt }) => prompt.includes("Sizes have been growing")),
    ).toEqual([true]);
    expect(sent()[0]).toContain("Sizes have been growing.");
    expect(await db().message.count({ where: { conversationId: task.conversationId } })).toBe(2 * (earlierRuns + 13));
  }
  expect(costs[1]).toBeLessThanOrEqual(costs[0]);
});

it.each([
  { text: "Half a summ", finishReason: "length" },
  { text: '<tool_call>{"name": "web_fetch"}</tool_call>' },
  { text: "<think>Half a summ" },
])("keeps the material itself in place of the summary %j", async (reply) => {
  app.model.script = (request) => (isSummary(request) ? reply : "Report next");
  await run(await givenFixedTask(25));
  expect(sent()[0]).toContain("Report 0000");
  expect(sent()[0]).not.toMatch(/Half a summ|tool_call/);
});

it("summarises mid-run for six large pages, and every request fits and holds the prompt", async () => {
  app.configure({ CARILLON_MODEL_CONTEXT_TOKENS: "16000" });
  // Each is just short of the size at which it would be saved to a file instead.
  const site = await serveOnLoopback((request, response) =>
    response.setHeader("content-type", "text/plain").end(`${request.url} `.repeat(2400)),
  );
  let pages = 0;
  app.model.script = (request) => {
    if (isSummary(request)) return `Read ${pages} pages.`;
    pages += 1;
    return pages <= 6 ? call("web_fetch", { url: `${site.url}/page-${pages}` }) : "All read";
  };
  const result = await run(await givenTask(app.owner, { enabled: false, prompt: "Compare the six pages" })).finally(
    site.stop,
  );

  expect(result).toMatchObject({ status: "succeeded", output: "All read" });
  expect(result.steps.map(({ kind }) => kind)).toContain("summary");
  expect(result.inputTokens).toBe(12 * app.model.requests.length);
  for (const { body } of app.model.requests) {
    expect(JSON.stringify(body).length / 3).toBeLessThan(16_000);
    expect(JSON.stringify(body.messages)).toContain("Compare the six pages");
  }
  expect(sent().at(-1)).toContain("/page-6");
});

it("fails a prompt that can't fit at once, naming both sizes", async () => {
  app.configure({ CARILLON_MODEL_CONTEXT_TOKENS: "8000" });
  const result = await run(await givenTask(app.owner, { enabled: false, prompt: "x".repeat(90_000) }));
  expect(result).toMatchObject({ status: "failed", reason: expect.stringMatching(/about 3\d,\d{3} tokens.*8,000/) });
  expect(app.model.requests).toEqual([]);
});

it("leaves an 8,000-token model room to work with every built-in tool on", async () => {
  app.configure({ CARILLON_MODEL_CONTEXT_TOKENS: "8000" });
  expect(await run(await givenTask(app.owner, { enabled: false, prompt: "x".repeat(6000) }))).toMatchObject({
    status: "succeeded",
  });
});

it("forgets on /clear, keeps the messages, and calls no model for a command", async () => {
  const { id } = await createConversation(app.owner, {});
  await say(id, "Before");
  expect(await say(id, " ／CLEAR ")).toEqual({ runId: null, conversationId: id });
  expect((await say(id, "/help")).reply).toMatch(/\/new: .*\n\/clear: .*\n\/plan: .*\n\/help: /);
  await say(id, "/clear the cache");

  expect(app.model.requests.map(sent)).toEqual([["Before"], ["/clear the cache"]]);
  const { items } = await listMessages(app.owner, { id, limit: 9 });
  expect(items.map(({ role }) => role).reverse()).toEqual(["user", "assistant", "cleared", "user", "assistant"]);
});

it("doesn't bring back what was cleared while it was being summarised", async () => {
  const summarising = latch();
  app.model.script = (request) =>
    isSummary(request) ? { text: "Old news", holdUntil: summarising.opened } : echo(request);
  const task = await givenFixedTask(30);
  const running = run(task);
  await eventually(() => expect(app.model.requests).toHaveLength(1));
  await sendMessage(app.owner, { id: task.conversationId, text: "/clear" });
  summarising.open();

  expect(await running).toMatchObject({ status: "succeeded" });
  expect(sent()).toEqual(["Check the database"]);
});

it("opens another conversation on /new, and leaves a fixed task where it is", async () => {
  const task = await givenFixedTask(1);
  const { conversationId } = await say(task.conversationId, "/new");
  await say(conversationId, "Hello");
  expect(sent()).toEqual(["Hello"]);
  expect((await getTask(app.owner, task)).target).toEqual({ mode: "fixed", conversationId: task.conversationId });
});

it("sends a retried message once", async () => {
  app.model.script = ({ attempt }) => (attempt === 0 ? { status: 400 } : "Better");
  const { id } = await createConversation(app.owner, {});
  await say(id, "Hello");
  await say(id, "Hello");
  expect(sent()).toEqual(["Hello"]);
});
