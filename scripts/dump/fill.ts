import { randomUUID } from "node:crypto";
import { type Actor, findActor } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { callerOf } from "@/access/caller";
import { handleRest } from "@/api/rest/handler";
import { handleTrigger } from "@/api/trigger";
import { deliver, readyLanes } from "@/engine/deliver/deliver";
import { readyRuns } from "@/engine/schedule/agenda";
import { claimDue } from "@/engine/schedule/claim";
import { startRuns } from "@/engine/schedule/start";
import { advanceRun } from "@/engine/step/advance";
import { keepUp } from "@/engine/upkeep/upkeep";
import { linkIdentity } from "@/features/accounts/server/identities";
import { issueResetLink } from "@/features/accounts/server/password-reset";
import { endSession } from "@/features/accounts/server/sessions";
import { checkCredentials } from "@/features/accounts/server/sign-in";
import { createModel } from "@/features/agents/server/models";
import { storeEvent } from "@/features/bots/server/events";
import { handlePending } from "@/features/bots/server/handle-pending";
import { takeLeases } from "@/features/bots/server/leases";
import { createFeed } from "@/features/calendar/server/feed";
import { createTopic } from "@/features/conversations/server/topics";
import { startSignIn } from "@/features/integrations/oauth/server/sign-in";
import { saveConnection } from "@/features/integrations/server/connections/manage";
import { saveSearch } from "@/features/integrations/server/search/settings";
import { uploadFile, writeFile } from "@/features/sandbox/server/files";
import { createTask } from "@/features/tasks/server/create";
import { createInvitation } from "@/features/team/server/invitations";
import { db } from "@/server/database/client";
import { asAnyone } from "../../tests/support/callers";
import { AWKWARD_TEXT, DUMP_ENV, EVERY_BYTE } from "../../tests/support/dumps";
import { startSignedWebhook } from "../../tests/support/fakes/signed-webhook";
import { fakeTelegram } from "../../tests/support/fakes/telegram";
import { latch, type MockModel, NEVER } from "../../tests/support/mock-model";
import { serveOnLoopback } from "../../tests/support/net";
import { planner } from "../../tests/support/plans";
import { call, inTurn } from "../../tests/support/scripts";

const NOWHERE = "http://127.0.0.1:1";
const DAY_MS = 86_400_000;
const daily = { kind: "cron", cron: "0 9 * * *", timezone: "Asia/Shanghai" } as const;
const inDays = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString();

async function api(method: string, path: string, body?: object) {
  const headers = { authorization: `Bearer ${DUMP_ENV.CARILLON_INIT_API_KEY}`, "idempotency-key": randomUUID() };
  const request = new Request(`http://carillon.test/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
  const response = await handleRest(request);
  if (!response.ok) throw new Error(`${method} ${path} answered ${await response.text()}`);
  return response.json();
}

/** What a driver would do, until nothing more can be done now. */
async function drive() {
  await handlePending();
  await claimDue(new Date());
  while (await startRuns());
  for (const { id } of await readyRuns(new Date(), new Date())) while (await advanceRun(id));
  await keepUp(new Date());
  for (const { lane } of await readyLanes(new Date(), new Date())) while (await deliver(lane));
}

const addTask = (name: string, fields = {}) =>
  api("POST", "/tasks", { name, prompt: name, schedule: daily, ...fields });

async function run(task: { id: string }) {
  await api("POST", `/tasks/${task.id}/run`);
  await drive();
}

async function setUpWorkspace(owner: Caller) {
  await linkIdentity(owner.userId, { provider: "https://sso.example.com", subject: "1" });
  await issueResetLink(owner.userId, 1, new Date());
  await checkCredentials(asAnyone(), { email: "nobody@example.com", password: "a wrong password" });
  await createInvitation(owner, { role: "member", days: 7, uses: 1, note: "For the team" });
  await endSession({ userId: owner.userId, sessionVersion: 0, sessionId: randomUUID() });
  await createFeed(owner);

  const key = "not-a-real-key-0123456789";
  await createModel(owner, { provider: "compatible", modelName: "other", baseUrl: NOWHERE, apiKey: key });
  await saveConnection(owner, { kind: "secret", name: "TOKEN", hosts: ["example.com", "example.org"], value: key });
  await saveConnection(owner, {
    kind: "sql",
    name: "Reports",
    description: "",
    url: `postgres://app:${key}@127.0.0.1:1/app`,
  });
  await saveConnection(owner, { kind: "mcp", name: "Docs", url: NOWHERE, headers: `Authorization: ${key}` });
  const endpoints = { authorizationUrl: "https://example.com/authorize", tokenUrl: "https://example.com/token" };
  const client = { oauth: "code", clientId: "app", clientSecret: key, ...endpoints } as const;
  const { id } = await saveConnection(owner, { kind: "secret", name: "DRIVE", hosts: ["example.com"], ...client });
  await startSignIn(owner, { id });
  await saveSearch(owner, { kind: "brave", baseUrl: NOWHERE, apiKey: key });

  await api("POST", "/skills", {
    files: [{ path: "SKILL.md", text: "---\nname: tone\ndescription: Ours\n---\nBe brief." }],
  });
  await api("PATCH", "/workdays", { country: "CN", daysOff: [inDays(30).slice(0, 10)] });
  await api("PATCH", "/usage/budget", { budget: { period: "month", tokens: 1e9 } });
  await api("PATCH", "/retention", { days: 365 });
  const heartbeat = { enabled: true, every: "2h30m", target: "last", checklist: "- Look at the queue" };
  await api("PATCH", "/agents/default", { plan: { enabled: true }, heartbeat });
}

async function scheduleEveryWay(owner: Caller) {
  const { timezone } = daily;
  const activeHours = { start: "09:00", end: "18:00", weekdays: [1, 2, 3, 4, 5] };
  await addTask("Interval", { schedule: { kind: "interval", everySeconds: 7200, timezone, activeHours } });
  await addTask("Series", {
    schedule: { kind: "days", startAt: inDays(1), everyDays: 1, timezone, end: { count: 14 } },
  });
  await addTask("Once", { schedule: { kind: "once", runAt: inDays(2) } });
  await addTask("Paused", {
    enabled: false,
    precheck: { url: NOWHERE },
    schedule: { ...daily, end: { until: inDays(9) } },
  });
  await api("DELETE", `/tasks/${(await addTask("Deleted")).id}`);
  const job = {
    name: "QwenPaw job",
    task_type: "text",
    text: "Hi",
    schedule: { type: "cron", cron: "15 7 * * mon-fri" },
  };
  const dispatch = { type: "channel", channel: "console", target: { user_id: "default", session_id: "stores" } };
  await api("POST", "/qwenpaw/jobs", { job: { ...job, dispatch } });
  const missed = { name: "Missed", type: "text", prompt: "Late", schedule: daily, graceSeconds: 3600 } as const;
  await createTask(callerOf(owner, new Date(inDays(-3))), missed);
}

async function runToEveryEnd(owner: Caller, model: MockModel) {
  const webhook = await startSignedWebhook();
  const channel = await api("POST", "/channels", { kind: "webhook", name: "Hook", ...webhook.config });
  await api("PATCH", "/alerts/settings", { alertsTo: { channelId: channel.id } });
  await api("PATCH", "/overview/summary", { summary: { to: { channelId: channel.id }, weekday: 1 } });
  const topic = await createTopic(owner, { name: "Operations" });

  const deliverTo = [{ channelId: channel.id }];
  await run(await addTask("Awkward", { type: "text", prompt: AWKWARD_TEXT, deliverTo }));

  const page = await serveOnLoopback((_request, response) => response.end('{"price":4}'));
  await run(await addTask("Watch", { precheck: { url: page.url, jsonPath: "$.price" } }));
  await page.stop();

  const budget = { period: "day", tokens: 100_000 };
  const digest = await addTask("Digest", {
    watchers: [owner.userId],
    budget,
    quiet: true,
    target: { mode: "new", topicId: topic.id },
    deliverTo,
  });
  await api("PATCH", `/tasks/${digest.id}`, { success: { tools: ["list_tasks"] } });
  await api("PATCH", `/tasks/${digest.id}/notes`, { notes: "Last seen: 41" });
  const mostOfBudget = { prompt_tokens: 90_000, completion_tokens: 7 };
  model.script = inTurn(call("list_tasks"), { text: "All is well.", usage: mostOfBudget });
  await run(digest);
  await api("POST", `/runs/${(await api("GET", `/tasks/${digest.id}/runs`)).items[0].id}/share`, {});

  model.script = () => call("report_failure", { reason: "The source is down" });
  await run(await addTask("Failing"));

  model.script = () => "Collected.";
  const [first, second] = [await addTask("Collect"), await addTask("Collect more")];
  const manual = { kind: "manual" };
  await addTask("Follower", { schedule: manual, after: { taskIds: [first.id], on: "success" } });
  await addTask("Join", { schedule: manual, after: { taskIds: [first.id, second.id], on: "end" } });
  await run(first);
  await drive();

  const { createdAt } = await api("GET", `/tasks/${second.id}`);
  const weekBefore = new Date(Date.parse(createdAt) - 7 * 86_400_000).toISOString();
  const { backfillId } = await api("POST", `/tasks/${second.id}/backfill`, { from: weekBefore, to: createdAt });
  await api("POST", `/backfills/${backfillId}/stop`);

  const hooked = await addTask("Triggered");
  const token = (await api("POST", `/tasks/${hooked.id}/trigger`)).url.split("/").at(-1);
  const posted = new Request("http://carillon.test", {
    method: "POST",
    body: '{"build": 7}',
    headers: { "webhook-id": "build-7" },
  });
  await handleTrigger(posted, { params: Promise.resolve({ token }) });
  model.script = () => "Build 7 passed.";
  await drive();

  const writer = await addTask("Awaiting approval");
  await api("POST", `/tasks/${writer.id}/grants`, { grants: [{ tool: "resume_task" }] });
  model.script = () => call("pause_task", { id: digest.id });
  await run(writer);

  const scripted = await addTask("Given a script");
  model.script = () => "All is well.";
  await run(scripted);
  await api("PATCH", `/tasks/${scripted.id}`, { script: 'return "All is well."' });
  await run(scripted);
  await api("PATCH", `/tasks/${scripted.id}`, { prompt: "Changed since its script" });

  const code = `await tools.list_tasks(); await tools.pause_task({ id: "${digest.id}" })`;
  model.script = () => call("run_script", { code });
  await run(await addTask("A script awaiting approval"));

  const source = await serveOnLoopback((_request, response) => response.end('{"stock":41}'));
  const learner = await addTask("With a proposal", { prompt: `Give the stock at ${source.url}` });
  model.script = inTurn(call("http_request", { method: "GET", url: source.url }), "41 in stock.");
  await run(learner);
  await source.stop();
  const learned = `const { text } = await tools.http_request({ method: "GET", url: "${source.url}" });
    return expect(JSON.parse(text), { stock: "number" }).stock + " in stock.";`;
  model.script = () => call("propose_script", { code: learned });
  await api("POST", `/tasks/${learner.id}/learn`);
  await drive();

  const rated = await addTask("Rated");
  model.script = () => "At length.";
  const { id: ratedRunId } = await api("POST", `/tasks/${rated.id}/run`);
  await drive();
  await api("PATCH", `/runs/${ratedRunId}/rating`, { thumb: "down", comment: "Too long" });
  await api("POST", `/tasks/${rated.id}/prompt-draft`);
  await api("POST", `/tasks/${rated.id}/replay`, { prompt: "Be brief" });
  await drive();

  await run(await addTask("Scripted", { script: "state.runs = 1; return 'Counted.'" }));
}

async function chatAndPlan(owner: Caller, model: MockModel) {
  const { id } = await api("POST", "/conversations", { title: "Planning" });
  await writeFile(owner, { conversationId: id, path: "data/every-byte.bin" }, EVERY_BYTE);
  await writeFile(owner, { conversationId: id, path: "data/large.txt" }, Buffer.alloc(300_000, "in parts\n"));
  const upload = await uploadFile(owner, { conversationId: id, name: "prices.csv" }, async () => Buffer.from("price"));
  await writeFile(owner, { conversationId: id, path: upload.path }, Buffer.from("cost"));
  model.script = () => "Here are [the bytes](data/every-byte.bin), and [no more](more.bin).";
  await api("POST", `/conversations/${id}/messages`, { text: "Send the file" });
  await drive();
  model.script = planner(["Read", "Write"]);
  for (const text of ["/plan the docs. Execute the plan", "/plan something else"]) {
    await api("POST", `/conversations/${id}/messages`, { text });
    await drive();
  }
  model.script = () => "Which docs?";
  await api("POST", `/conversations/${id}/messages`, { text: "/plan the rest" });
  await drive();
  const [done] = (await api("GET", `/conversations/${id}/plan/history`)).items;
  await api("POST", `/tasks/${(await addTask("Planned")).id}/plan`, { conversationId: id, planId: done.id });
}

async function talkToBot(model: MockModel) {
  const { config } = await fakeTelegram();
  const bot = await api("POST", "/channels", { kind: "telegram", name: "Bot", ...config });
  await takeLeases(randomUUID());
  const [sender, chat] = [
    { id: "7", name: "Owner" },
    { id: "7", name: "Owner", isGroup: false },
  ];
  model.script = () => "Hello.";
  for (const text of [(await api("POST", "/chat-links/code")).code, "Hello?"]) {
    await storeEvent(bot.id, { eventId: randomUUID(), chat, sender, text });
    await drive();
  }
  await api("POST", "/chat-links/code");
}

/** No mail server runs here, so the message that it has seen is made up. */
async function watchMail(owner: Caller) {
  const server = { host: "127.0.0.1", port: 1, security: "none", smtpSecurity: "auto" } as const;
  const { id } = await saveConnection(owner, {
    kind: "mail",
    name: "Work",
    address: "me@example.com",
    password: "a password",
    ...server,
  });
  const { id: taskId } = await addTask("On mail", { mail: { connectionId: id, subject: "发票" }, enabled: false });
  await db().mailWatch.update({
    where: { taskId },
    data: { seen: { create: { key: randomUUID(), seenAt: new Date() } } },
  });
}

/** A backup of a running server catches runs in the middle of a step. */
async function leaveRunning(model: MockModel) {
  const called = latch();
  model.script = () => {
    called.open();
    return NEVER;
  };
  const ended = run(await addTask("Running")).then(() => Promise.reject(new Error("The run never called the model")));
  await Promise.race([called.opened, ended]);
}

export async function fillEveryTable(model: MockModel) {
  const owner = callerOf((await findActor({})) as Actor);
  await setUpWorkspace(owner);
  await scheduleEveryWay(owner);
  await runToEveryEnd(owner, model);
  await chatAndPlan(owner, model);
  await talkToBot(model);
  await watchMail(owner);
  await leaveRunning(model);
}
