import { request } from "node:http";
import { text } from "node:stream/consumers";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, it } from "vitest";
import { callerOf } from "@/access/caller";
import { createKey, revokeKey } from "@/features/accounts/server/api-keys";
import { runTaskNow } from "@/features/tasks/server/change";
import { SETTING_NAMES } from "@/features/tasks/settings";
import { db } from "@/server/database/client";
import { at, cron, finish, givenTask, givenTeammate, restAs, setUpApp, tick } from "../../support/app";
import { saveDatabase } from "../../support/connections";
import { connectTo, setUpMcpSocket } from "../../support/mcp-socket";
import { call as toolCall } from "../../support/scripts";
import { givenSkill } from "../../support/skills";

const app = setUpApp();
const mcp = setUpMcpSocket();

const keyOf = async (terms = {}, caller = app.owner) => (await createKey(caller, { name: "Assistant", ...terms })).key;
const connect = async (terms = {}, caller = app.owner) => connectTo(mcp.url, await keyOf(terms, caller));
const DIGEST = { name: "早报", prompt: "Summarise yesterday", schedule: cron("0 9 * * 1-5") };
const LIST = { jsonrpc: "2.0", id: 1, method: "tools/list" };

/** Not `fetch`, which won't send another Host. */
function post(body: unknown, headers: object) {
  const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return new Promise((resolve, reject) => {
    request(mcp.url, { method: "POST", headers: { ...usual, ...headers } }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, text: await text(response) }),
    )
      .on("error", reject)
      .end(typeof body === "string" ? body : JSON.stringify(body));
  });
}

async function runWith(...replies: unknown[]) {
  app.model.script = () => replies.shift();
  const { id } = await runTaskNow(app.owner, await givenTask(app.owner, { enabled: false }));
  await tick(new Date());
  await finish(id);
  return id;
}

it.for([
  ["2026-07-28", { versionNegotiation: { mode: "auto" } }],
  ...["2025-11-25", "2025-06-18", "2025-03-26"].map((version) => [version, { supportedProtocolVersions: [version] }]),
])("makes, changes, runs and deletes a task in revision %s", async ([revision, options]) => {
  const { client, json } = await connectTo(mcp.url, await keyOf(), options);
  expect(client.getNegotiatedProtocolVersion()).toBe(revision);
  const { id, version } = await json("create_task", {
    ...DIGEST,
    retries: 2,
    toolsets: [],
    success: { tools: [], sentence: "It is short" },
  });
  expect(await json("update_task", { id, version, enabled: false, success: null })).toMatchObject({
    status: "paused",
    toolsets: [],
  });
  expect(await json("update_task", { id, version, name: "Late" })).toMatchObject({ code: "conflict" });
  const { body: stored } = await (await restAs(app.owner))("GET", `/tasks/${id}`);
  expect(stored).toMatchObject({ ...DIGEST, retries: 2, success: null, enabled: false });

  app.model.script = () => "All quiet.";
  const run = await json("run_task", { id });
  const waited = json("get_run", { id: run.id, waitSeconds: 50 });
  await tick(new Date());
  await finish(run.id);
  expect(await waited).toMatchObject({ status: "succeeded", output: "All quiet.", steps: [{ kind: "model" }] });
  expect((await json("list_runs", { taskId: id })).items).toMatchObject([{ id: run.id, outputStart: "All quiet." }]);
  expect((await json("list_tasks")).items).toMatchObject([{ name: "早报", lastRun: { status: "succeeded" } }]);
  expect(await json("get_usage", { byDay: true })).toMatchObject({ total: { calls: 1 }, days: [{}] });

  await json("delete_task", { id });
  expect(await json("list_tasks")).toEqual({ items: [] });
});

it("reads a time with no zone in the user's, as the tools' descriptions say", async () => {
  await db().user.update({ where: { id: app.owner.userId }, data: { timezone: "Asia/Shanghai" } });
  const { json } = await connect();
  const onceAt = (time: string) => ({ schedule: { kind: "once", runAt: `2999-01-31T${time}` } });
  expect(await json("preview_schedule", onceAt("08:00"))).toEqual({ next: ["2999-01-31T00:00:00.000Z"] });
  const { id, nextRunAt } = await json("create_task", { ...DIGEST, ...onceAt("09:00") });
  expect(nextRunAt).toBe("2999-01-31T01:00:00.000Z");
  expect(await json("update_task", { id, ...onceAt("10:00") })).toMatchObject({
    nextRunAt: "2999-01-31T02:00:00.000Z",
  });
});

it("lists every field of a task in few tokens, and explains them on request", async () => {
  const { client, json, call } = await connect();
  const { tools } = await client.listTools();
  expect(countTokens(JSON.stringify(tools))).toBeLessThan(2400);
  for (const name of ["create_task", "update_task"]) {
    const { properties } = tools.find((tool) => tool.name === name).inputSchema;
    expect(SETTING_NAMES.filter((field) => !properties[field])).toEqual([]);
  }
  expect((await json("get_task_help", { topic: "fields" })).fields.precheck.properties).toHaveProperty("url");
  expect((await call("get_task_help", { topic: "script" })).content[0].text).toContain("tools.web_fetch({ url: string");
});

it("refuses bad input in the words of REST, as a result that the model reads", async () => {
  const [{ call, json }, rest] = [await connect(), await restAs(app.owner)];
  for (const input of [{}, { ...DIGEST, schedule: cron("61 * * * *") }, { ...DIGEST, timeOut: 5 }]) {
    const { isError, content } = await call("create_task", input);
    expect([isError, JSON.parse(content[0].text)]).toEqual([true, (await rest("POST", "/tasks", input)).body]);
  }
  expect(await json("list_runs", { task_id: "x" })).toMatchObject({ code: "invalid", field: "task_id" });
  await expect(call("make_task", {})).rejects.toThrow("no tool named make_task");
  expect(await db().task.count()).toBe(0);
});

it("gives a long result whole, in parts, with its steps and attachments, to those who may read it", async () => {
  const answer = `[Sales](销售.csv) ![Chart](a.png) ${"好😀".repeat(12_000)}`;
  const spec = { data: { values: [{ a: 1 }] }, mark: "bar", encoding: { y: { field: "a", type: "quantitative" } } };
  const id = await runWith(
    toolCall("write_file", { path: "销售.csv", content: "city,sum\n北京,7\n" }),
    toolCall("make_chart", { spec, save_to: "a.png" }),
    answer,
  );
  const { json, call } = await connect({ readOnly: true });
  const parts = [await json("get_run", { id })];
  while (parts.at(-1).nextOffset) parts.push(await json("get_run", { id, offset: parts.at(-1).nextOffset }));
  expect(parts.map(({ output }) => output.isWellFormed())).toEqual([true, true, true]);
  expect(parts.map(({ output }) => output).join("")).toBe(answer);
  expect((await json("get_run_step", { id, index: 1 })).calls).toMatchObject([{ name: "write_file" }]);

  const read = async (name: string) => (await call("read_attachment", { id, name })).content[1];
  expect((await read("销售.csv")).text).toContain("北京,7");
  expect(await read("a.png")).toMatchObject({
    type: "image",
    mimeType: "image/png",
    data: expect.stringMatching(/^iVBOR/),
  });
  expect(await json("read_attachment", { id, name: "销售.csv", part: 2 })).toMatchObject({
    parts: 1,
    problem: "It has no part 2.",
  });

  const admin = await connect({}, await givenTeammate(app.owner, "admin"));
  expect(await admin.json("get_run", { id })).not.toHaveProperty("output");
  expect(await admin.json("read_attachment", { id, name: "a.png" })).toMatchObject({ code: "not_found" });
});

it("says what a run waits for, and holds only five calls of a user", async () => {
  app.configure({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
  const { json } = await connect();
  const asking = await runWith(toolCall("http_request", { method: "POST", url: mcp.url }));
  expect(await json("get_run", { id: asking, waitSeconds: 50 })).toMatchObject({
    status: "waiting",
    approvals: [{ tool: "http_request", inputStart: expect.stringContaining("POST") }],
  });

  const { id } = await runTaskNow(app.owner, await givenTask(app.owner, { enabled: false }));
  const calls = Array.from({ length: 6 }, () => json("get_run", { id, waitSeconds: 50 }));
  await Promise.race(calls);
  await json("cancel_run", { id });
  const statuses = (await Promise.all(calls)).map(({ status }) => status);
  expect(statuses.sort()).toEqual([...Array(5).fill("cancelled"), "claimed"]);
});

it("neither shows a read-only key the tools that write, nor lets it call them", async () => {
  const namesOf = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name);
  const reader = await connect({ readOnly: true });
  const shown = await namesOf(reader);
  const hidden = (await namesOf(await connect())).filter((name) => !shown.includes(name));
  expect(hidden).toEqual(["create_task", "update_task", "delete_task", "run_task", "cancel_run"]);
  for (const name of hidden)
    expect(await reader.json(name, DIGEST)).toEqual({
      code: "forbidden",
      message: expect.stringContaining("read-only"),
    });
  expect(await reader.json("get_workspace")).toMatchObject({ key: { readOnly: true }, agents: [{ isDefault: true }] });
});

it("names the connections and skills that a task can use, and no other member's own", async () => {
  const member = await givenTeammate(app.owner);
  const url = "postgres://reader@db.example/shop";
  const { id } = await saveDatabase(app.owner, { name: "Shop", url });
  await saveDatabase(app.owner, { name: "Payroll", url, sharing: "personal" });
  await givenSkill(app.owner, "tone");
  expect(await (await connect({}, member)).json("get_workspace")).toMatchObject({
    connections: [{ id, kind: "sql", name: "Shop" }],
    skills: ["tone"],
  });
});

it("says why a key that is missing, expired or revoked is refused", async () => {
  expect(await post(LIST, {})).toMatchObject({ status: 401, headers: { "www-authenticate": "Bearer" } });
  const expired = await keyOf({ expiresInDays: 1 }, callerOf(app.owner, at("09:00")));
  await expect(connectTo(mcp.url, expired, {})).rejects.toThrow("expired on 2024-03-05 09:00 UTC");
  const made = await createKey(app.owner, { name: "Assistant" });
  const { call } = await connectTo(mcp.url, made.key);
  await revokeKey(app.owner, made);
  await expect(call("list_tasks")).rejects.toThrow("not valid");
});

it("keeps the limits of REST, also in a batch, and answers what is not JSON", async () => {
  app.configure({ CARILLON_MAX_REQUESTS_PER_MINUTE: "4", CARILLON_MAX_BODY_BYTES: "2000" });
  const headers = { authorization: `Bearer ${await keyOf()}` };
  expect(await post({ ...LIST, padding: "x".repeat(2000) }, headers)).toMatchObject({ status: 413 });
  expect(await post("{", headers)).toMatchObject({ status: 400, text: expect.stringContaining("-32700") });
  const batch = [1, 2, 3].map((id) => ({ ...LIST, id }));
  expect(await post(batch, headers)).toMatchObject({ status: 429, headers: { "retry-after": expect.any(String) } });
});

it.for([
  [{}, { host: "localhost:3000", origin: "http://localhost:6274" }, 200],
  [{}, { host: "[::1]:3000" }, 200],
  [{}, { host: "other.example" }, 403],
  [{}, { origin: "https://other.example" }, 403],
  [{}, { origin: "null" }, 403],
  [{ CARILLON_HOST: "0.0.0.0" }, { host: "nas.example:3000" }, 200],
  [{ CARILLON_HOST: "0.0.0.0" }, { host: "other.example", origin: "http://other.example" }, 403],
  [{ CARILLON_PUBLIC_URL: "https://own.example" }, { host: "OWN.example", origin: "https://own.example" }, 200],
  [{ CARILLON_PUBLIC_URL: "https://own.example" }, { host: "carillon:3000" }, 200],
  [{ CARILLON_PUBLIC_URL: "https://own.example", CARILLON_HOST: "0.0.0.0" }, { host: "other.example" }, 403],
])("with %o answers the headers %o with %i", async ([env, headers, status]) => {
  app.configure(env);
  expect((await post(LIST, { authorization: `Bearer ${await keyOf()}`, ...headers })).status).toBe(status);
});
