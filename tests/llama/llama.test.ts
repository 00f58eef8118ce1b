import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { jsonSchema, type ModelMessage } from "ai";
import { afterAll, beforeAll, beforeEach, expect, inject, it } from "vitest";
import { z } from "zod";
import { assistantMessage, toolMessage } from "@/agent/model-messages";
import type { TurnRequest } from "@/agent/model-turn";
import { askModel } from "@/agent/thread/ask";
import { toolsFor } from "@/engine/step/tools";
import { updateAgent } from "@/features/agents/server/agents";
import { instanceModel } from "@/features/agents/server/instance-model";
import { BUILT_IN_TOOLSETS } from "@/features/agents/toolsets";
import { portableSchema } from "@/features/integrations/server/mcp/portable-schema";
import {
  listMcpServers,
  refreshMcpServer,
  saveMcpServer,
  setMcpTools,
} from "@/features/integrations/server/mcp/servers";
import { saveSearch } from "@/features/integrations/server/search/settings";
import { saveDatabase } from "@/features/integrations/server/sql/databases";
import { PLAN_TOOLS } from "@/features/plans/plan-tools";
import { getRun } from "@/features/runs/server/runs";
import { extensionsWithTools } from "@/features/tasks/extensions/with-tools";
import { runTaskNow } from "@/features/tasks/server/change";
import { getNotes } from "@/features/tasks/server/notes";
import { taskTools } from "@/features/tasks/tools";
import { finish, givenTask, setUpApp, tick } from "../support/app";
import { startMcpReference } from "../support/mcp-reference";
import { freePort } from "../support/net";
import { inheritedEnv, programs } from "../support/programs";
import { tinyModel } from "../support/tiny-model";
import { eventually } from "../support/wait";

// Our requests, against a real model server. No call of its model is ever made by an agent that has a network tool.

const CALL = { name: "write_notes", arguments: { notes: "Rain seen" } };
const ANSWER = "Rain_from_noon.";
const ASK: ModelMessage = { role: "user", content: "Note the weather." };
const CONTEXT_TOKENS = 49_152;
const GRAMMAR_FAULT = /^.*((error|failed) .*grammar|conversion was incomplete).*/gim;

const app = setUpApp({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
let server: ChildProcess;
let url: string;
let serverLog = "";

beforeAll(async () => {
  const file = path.join(inject("scratchFolder"), "tiny.gguf");
  await writeFile(file, tinyModel(CALL, ANSWER));
  const port = await freePort();
  const options = `--host 127.0.0.1 --port ${port} --jinja --temp 0 --parallel 1 --threads 1 -n 20 -c ${CONTEXT_TOKENS}`;
  server = spawn(programs.llamaServer, ["--model", file, ...options.split(" ")], { env: inheritedEnv });
  for (const output of [server.stdout, server.stderr]) output.on("data", (chunk) => (serverLog += chunk));
  url = `http://127.0.0.1:${port}`;
  await eventually(async () => expect((await fetch(`${url}/health`).catch(() => null))?.ok, serverLog).toBe(true));
});
beforeEach(() => void app.configure({ OPENAI_BASE_URL: `${url}/v1`, CARILLON_MODEL: "tiny" }));
afterAll(async () => {
  if (server.kill("SIGKILL")) await once(server, "exit");
});

const ask = (messages: ModelMessage[], tools: TurnRequest["tools"] = []) =>
  askModel({
    model: instanceModel(),
    system: "Be brief.",
    messages,
    tools,
    signal: new AbortController().signal,
    onText() {},
  });

/** Ours, the plan's, and those of MCP's reference server. They are only described to the model. */
async function everyTool() {
  const { owner } = app;
  await saveDatabase(owner, { name: "Shop", url: "postgres://app:unused@127.0.0.1:1/shop" });
  await saveSearch(owner, { kind: "searxng", baseUrl: "http://127.0.0.1:1" });
  const reference = await startMcpReference();
  const { id } = await saveMcpServer(owner, { name: "Reference", url: reference.url });
  await refreshMcpServer(owner, { id }).finally(reference.stop);
  const [{ tools: remote }] = await listMcpServers(owner);
  await setMcpTools(owner, { id, names: remote.map(({ name }) => name), enabled: true });

  const run = { id: randomUUID(), origin: "scheduled", rules: { quiet: true }, taskId: null } as const;
  const conversation = { id: randomUUID(), topicId: null };
  const { tools, missing } = await toolsFor({
    owner,
    run,
    agent: { id: randomUUID() },
    extensions: extensionsWithTools(taskTools),
    conversation,
    privateData: { sources: new Set() },
    has: () => true,
  });
  expect(missing).toEqual([]);
  return [...tools, ...PLAN_TOOLS];
}

it("takes every tool's schema, and a second turn", async () => {
  const tools = await everyTool();
  const names = tools.map(({ name }) => name).join();
  for (const name of [
    "web_fetch",
    "http_request",
    "shell",
    "web_search",
    "sql_query",
    "mcp_reference_echo",
    "write_file",
    "create_task",
    "nothing_to_report",
  ])
    expect(names).toContain(name);

  const first = await ask([ASK], tools);
  expect(first).toMatchObject({
    turn: { ending: { kind: "calls" }, toolCalls: [{ name: CALL.name, input: CALL.arguments }] },
  });
  const result = toolMessage(first.turn.toolCalls[0], { text: "Saved.", isError: false });
  expect(await ask([ASK, assistantMessage(first.turn), result], tools)).toMatchObject({
    turn: { ending: { kind: "answer" }, text: ANSWER, usage: { inputTokens: expect.any(Number), outputTokens: 2 } },
  });
  // A schema that it can't turn into a grammar may show only here.
  expect(serverLog.match(GRAMMAR_FAULT)).toBeNull();
});

it("takes an MCP schema that it would refuse as its server wrote it", async () => {
  const written = {
    type: "object",
    properties: { code: { type: "string", pattern: "[A-Z]+" }, day: { type: "string", pattern: "^\\d{4}$" } },
    required: ["code"],
  } as const;
  const offering = (schema: object) => [
    { name: CALL.name, description: "Notes", input: z.object({ notes: z.string() }) },
    { name: "look_up", description: "Looks up", input: jsonSchema(schema) },
  ];
  const logged = serverLog.length;
  const { schema } = portableSchema(JSON.stringify(written));
  expect(await ask([ASK], offering(schema))).toMatchObject({ turn: { ending: { kind: "calls" } } });
  expect(serverLog.slice(logged).match(GRAMMAR_FAULT)).toBeNull();
  expect(await ask([ASK], offering(written))).toHaveProperty("fault");
});

it("carries a task through a tool call to its result", async () => {
  await updateAgent(app.owner, { id: "default", disabledToolsets: [...BUILT_IN_TOOLSETS] });
  const task = await givenTask(app.owner, { enabled: false });
  const { id } = await runTaskNow(app.owner, task);
  await tick(new Date());
  await finish(id);
  expect(await getRun(app.owner, { id })).toMatchObject({ status: "succeeded", output: ANSWER, retryCount: 0 });
  expect(await getNotes(app.owner, task)).toMatchObject(CALL.arguments);
});

it("passes a call on as text when no tool is offered, which is no answer", async () => {
  expect(await ask([ASK])).toMatchObject({ turn: { ending: { kind: "markup" }, text: "" } });
});

it("refuses a prompt that is longer than its context, which is not retried", async () => {
  const reply = await ask([{ role: "user", content: "x".repeat(CONTEXT_TOKENS) }]);
  expect(reply).toMatchObject({ fault: { passing: false, cause: "overflow" } });
});
