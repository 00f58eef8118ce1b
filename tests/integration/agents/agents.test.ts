import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Actor } from "@/access/actor";
import { appRouter } from "@/api/root";
import type { newModelSchema } from "@/features/agents/schema";
import { modelsOf } from "@/features/agents/server/agent-models";
import { db } from "@/server/database/client";
import { loadSettings } from "@/server/settings";
import { givenOutsider, givenTask, givenTeammate, setUpApp } from "../../support/app";
import { SAYS_OK, startWireServer, type WireServer } from "../../support/mock-providers";

const KEY = "sk-workspace-0123456789";
const app = setUpApp({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
let wire: WireServer;
beforeAll(async () => {
  wire = await startWireServer();
});
afterAll(() => wire.stop());

async function callerFor({ userId, workspaceId }: Actor = app.owner) {
  const { slug } = await db().workspace.findUniqueOrThrow({ where: { id: workspaceId } });
  return appRouter.createCaller({ userId, workspaceSlug: slug, locale: "en" });
}
const agentsOf = async (actor?: Actor) => (await callerFor(actor)).agents;
const connection = () => ({ provider: "compatible", modelName: "small", baseUrl: wire.url }) as const;
const givenModel = async (fields: Partial<typeof newModelSchema._input> = {}, actor?: Actor) =>
  (await agentsOf(actor)).models.create({ ...connection(), apiKey: KEY, ...fields });
const modelsOfDefault = async () =>
  modelsOf(await db().agent.findFirstOrThrow({ where: { workspaceId: app.owner.workspaceId, name: "default" } }));
const refusal = (key: string, field?: string) => ({ cause: { key, field } });

function withoutInstanceModel() {
  loadSettings(Object.fromEntries(Object.entries(app.env).filter(([name]) => !(name in app.model.env))));
}

describe("agents", () => {
  it("are made, changed field by field, and listed to every member", async () => {
    const agents = await agentsOf();
    const model = await givenModel();
    const { id } = await agents.create({ name: " Analyst ", instructions: "Be exact.", disabledToolsets: ["sql"] });
    await agents.update({ id, fallbackModelId: model.id });
    const { items } = await (await agentsOf(await givenTeammate(app.owner, "viewer"))).list({});
    expect(items).toMatchObject([
      {
        name: "Analyst",
        instructions: "Be exact.",
        modelName: "mock-model",
        fallbackModelName: "small",
        disabledToolsets: ["sql"],
      },
      { name: "default", isDefault: true },
    ]);
  });

  it("refuse a taken name, an unknown toolset, another workspace's model and a fallback to the same model", async () => {
    const agents = await agentsOf();
    const [own, foreign] = [await givenModel(), await givenModel({}, await givenOutsider())];
    await expect(agents.create({ name: "default" })).rejects.toMatchObject(refusal("agents.errors.nameTaken", "name"));
    await expect(agents.create({ name: "A", disabledToolsets: ["wbe"] })).rejects.toMatchObject(
      refusal("agents.errors.unknownToolset", "disabledToolsets.0"),
    );
    await expect(agents.create({ name: "A", modelId: foreign.id })).rejects.toMatchObject(
      refusal("agents.errors.modelNotFound", "modelId"),
    );
    await agents.update({ id: "default", modelId: own.id });
    await expect(agents.update({ id: "default", fallbackModelId: own.id })).rejects.toMatchObject(
      refusal("agents.errors.sameFallback", "fallbackModelId"),
    );
  });

  it("keep `default`, which takes over what a deleted agent had", async () => {
    const { agents, conversations } = await callerFor();
    await expect(agents.delete({ id: "default" })).rejects.toMatchObject(refusal("agents.errors.defaultStays"));
    await expect(agents.update({ id: "default", name: "Main" })).rejects.toMatchObject(
      refusal("agents.errors.defaultStays", "name"),
    );

    const { id } = await agents.create({ name: "Analyst" });
    await givenTask(app.owner, { agentId: id });
    await conversations.create({});
    await db().conversation.updateMany({ data: { agentId: id } });
    expect(await agents.use({ id })).toEqual({ conversations: 1, tasks: 1 });
    await agents.delete({ id });
    expect(await agents.use({ id: "default" })).toEqual({ conversations: 1, tasks: 1 });
    expect((await agents.list({})).items).toHaveLength(1);
  });
});

it("lets only admins change agents or reach models, and hides both from outsiders", async () => {
  const agent = await (await agentsOf()).create({ name: "Analyst" });
  const model = await givenModel();
  const stored = () => Promise.all([db().agent.findUnique({ where: { id: agent.id } }), db().model.findMany()]);
  const before = await stored();
  const member = await agentsOf(await givenTeammate(app.owner));
  for (const [agents, code] of [
    [member, "FORBIDDEN"],
    [await agentsOf(await givenOutsider()), "NOT_FOUND"],
  ] as const) {
    for (const attempt of [
      () => agents.update({ id: agent.id, name: "Mine" }),
      () => agents.use({ id: agent.id }),
      () => agents.delete({ id: agent.id }),
      () => agents.models.update({ id: model.id, name: "Mine" }),
      () => agents.models.test({ ...connection(), id: model.id }),
      () => agents.models.delete({ id: model.id }),
    ])
      await expect(attempt()).rejects.toMatchObject({ code });
  }
  for (const attempt of [
    () => member.create({ name: "Mine" }),
    () => member.models.list({}),
    () => member.models.create(connection()),
  ])
    await expect(attempt()).rejects.toMatchObject({ code: "FORBIDDEN" });
  expect(await stored()).toEqual(before);
});

describe("models", () => {
  it("keep a key sealed, and send it only to the address that it was entered for", async () => {
    const { models } = await agentsOf();
    const { id } = await givenModel({ apiKey: ` Bearer ${KEY}\n` });
    const edited = await models.update({ id, name: "Small", apiKey: "", baseUrl: `${wire.url}/` });
    expect(edited.hasKey).toBe(true);
    expect(
      JSON.stringify([edited, await models.list({}), await db().model.findMany(), await db().auditEvent.findMany()]),
    ).not.toContain(KEY);

    wire.willAnswer({ events: SAYS_OK.compatible });
    const moved = { ...connection(), id, baseUrl: `${wire.url}/elsewhere` };
    await expect(models.update(moved)).rejects.toMatchObject(refusal("agents.errors.keyAgain", "apiKey"));
    await expect(models.test(moved)).rejects.toMatchObject(refusal("agents.errors.keyAgain", "apiKey"));
    expect(await models.test({ ...connection(), id })).toMatchObject({ ok: true });
    expect(wire.requests).toMatchObject([{ headers: { authorization: `Bearer ${KEY}` }, body: { stream: true } }]);
    expect(await models.update({ ...moved, apiKey: null })).toMatchObject({ hasKey: false });
  });

  it.each([
    [{ baseUrl: "" }, "errors.input.required", "baseUrl"],
    [{ baseUrl: "models.example/v1" }, "agents.errors.baseUrl", "baseUrl"],
    [{ provider: "anthropic", baseUrl: null, apiKey: null }, "errors.input.required", "apiKey"],
    [{ apiKey: "sk-密钥" }, "agents.errors.keyCharacters", "apiKey"],
    [{ inputPrice: 1 }, "agents.errors.bothPrices", "outputPrice"],
  ] as const)("refuse %j", async (fields, key, field) => {
    await expect(givenModel(fields)).rejects.toMatchObject(refusal(key, field));
  });

  it("leave agents on the instance's model until an admin chooses", async () => {
    const { id } = await givenModel({ contextTokens: 32_000, maxCalls: 3, inputPrice: 0, outputPrice: 2 });
    expect(await modelsOfDefault()).toMatchObject({ primary: { id: null, name: "mock-model" }, fallback: null });
    await (await agentsOf()).update({ id: "default", fallbackModelId: id });
    expect((await modelsOfDefault()).fallback).toMatchObject({
      id,
      name: "small",
      apiKey: KEY,
      contextTokens: 32_000,
      maxCalls: 3,
      usdPerMillionTokens: { input: 0, output: 2 },
    });
  });

  it("give the first to agents that have none, and leave them the fallback when it goes", async () => {
    withoutInstanceModel();
    const agents = await agentsOf();
    expect(await agents.models.status()).toEqual({ modelSet: false, instanceModelName: null, mayManage: true });
    const [first, second] = [await givenModel(), await givenModel({ name: "Second" })];
    expect(await agents.update({ id: "default", fallbackModelId: second.id })).toMatchObject({ modelId: first.id });
    expect(await agents.create({ name: "Analyst" })).toMatchObject({ modelId: first.id });
    await agents.models.delete({ id: first.id });
    expect(await modelsOfDefault()).toMatchObject({ primary: { id: second.id }, fallback: null });
    expect(await agents.models.status()).toMatchObject({ modelSet: true });
  });
});

describe("the test call", () => {
  const messageOf = async (fields = {}) => {
    const { ok, message } = await (await agentsOf()).models.test({ ...connection(), ...fields });
    expect(ok).toBe(false);
    return message;
  };

  it.each(["openai", "anthropic", "google"] as const)("reaches %s with unsaved settings", async (provider) => {
    wire.willAnswer({ events: SAYS_OK[provider] });
    expect(await (await agentsOf()).models.test({ ...connection(), provider, apiKey: KEY })).toMatchObject({
      ok: true,
    });
    expect(await db().model.count()).toBe(0);
  });

  const says = (delta: object, finish_reason = "stop") => ({ events: [{ choices: [{ delta, finish_reason }] }] });
  const call = { index: 0, id: "call_1", function: { name: "get_test_word", arguments: "{}" } };
  const CALLS = says({ reasoning_content: "Hm.", tool_calls: [call] }, "tool_calls");

  it("makes a tool call and a second turn", async () => {
    wire.willAnswer(CALLS, { events: SAYS_OK.compatible });
    expect(await (await agentsOf()).models.test(connection())).toEqual({
      ok: true,
      message: expect.stringContaining("It works"),
    });
    expect(wire.requests[1].body.messages.slice(2)).toMatchObject([
      { reasoning_content: "Hm." },
      { tool_call_id: "call_1" },
    ]);
  });

  it("warns of a model that answers without the call", async () => {
    wire.willAnswer({ events: SAYS_OK.compatible });
    expect(await (await agentsOf()).models.test(connection())).toMatchObject({
      warning: true,
      message: expect.stringContaining("did not call the tool"),
    });
  });

  it.each([
    [[CALLS, { status: 400, body: { error: { message: "No such role: tool" } } }], /refused.*No such role/],
    [[says({ content: '<tool_call>{"name": "get_test_word"}</tool_call>' })], /as text/],
    [[CALLS, says({ content: "O" }, "abort")], /“abort”/],
  ])("fails a model that can't finish the exchange (case %#)", async (replies, words) => {
    wire.willAnswer(...replies);
    expect(await messageOf()).toMatch(words);
  });

  it.each([
    [401, /^The key was refused.*Not for \[key\]/],
    [404, /^No such model was found/],
    [429, /limiting calls/],
    [503, /^The call failed.*HTTP 503/],
  ])("puts HTTP %i into words", async (status, words) => {
    wire.willAnswer({ status, body: { error: { message: `Not for ${KEY}` } } });
    expect(await messageOf({ apiKey: KEY })).toMatch(words);
  });

  it("reaches no private address that the operator has not allowed", async () => {
    app.configure({ CARILLON_ALLOWED_HOSTS: "" });
    wire.willAnswer();
    expect(await messageOf()).toMatch(/^127.0.0.1 is a private address.*CARILLON_ALLOWED_HOSTS/);
    expect(wire.requests).toEqual([]);
  });

  it("follows no redirect", async () => {
    wire.willAnswer({ status: 307, body: "", headers: { location: `${wire.url}/moved` } });
    expect(await messageOf({ provider: "anthropic", apiKey: KEY })).toMatch(/^The call was refused.*redirect/);
    expect(wire.requests).toHaveLength(1);
  });

  it("asks again for a key that can't be decrypted", async () => {
    const { id } = await givenModel();
    await db().model.updateMany({ data: { sealedApiKey: "v1.broken" } });
    expect(await messageOf({ id })).toContain("enter the key again");
  });
});
