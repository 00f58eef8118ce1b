import { afterAll, beforeAll, expect, it } from "vitest";
import { callerOf } from "@/access/caller";
import { createModel, updateModel } from "@/features/agents/server/models";
import { getReport } from "@/features/usage/server/report";
import { db } from "@/server/database/client";
import { at, givenTask, setUpApp } from "../../support/app";
import { fired } from "../../support/fires";
import { SAYS_OK, startWireServer, type WireServer } from "../../support/mock-providers";
import { call, inTurn } from "../../support/scripts";

const app = setUpApp({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });
let wire: WireServer;
beforeAll(async () => {
  wire = await startWireServer();
});
afterAll(() => wire.stop());

const PRICES = { CARILLON_MODEL_INPUT_PRICE: "2", CARILLON_MODEL_OUTPUT_PRICE: "10" };
const usd = (amount: number) => expect.closeTo(amount, 9);
const usage = (cached_tokens: number) => ({
  prompt_tokens: 2000,
  completion_tokens: 100,
  prompt_tokens_details: { cached_tokens },
});
const ran = async (fields = {}) => fired(app.owner, await givenTask(app.owner, fields));
const total = async () => (await getReport(callerOf(app.owner, at("12:00")), { sort: "usd", limit: 10 })).total;
const givenClaude = (prices = {}) =>
  createModel(app.owner, { provider: "anthropic", modelName: "claude", baseUrl: wire.url, apiKey: "key", ...prices });

it("counts cached input at its own price on the run, in the report and against a budget", async () => {
  app.configure({ ...PRICES, CARILLON_MODEL_CACHED_INPUT_PRICE: "0.5" });
  app.model.script = inTurn(
    { ...call("write_notes", { notes: "A" }), usage: usage(1000) },
    { text: "Done", usage: usage(1800) },
  );
  const run = await ran({ budget: { period: "day", usd: 5 } });
  const expected = { inputTokens: 4000, cachedInputTokens: 2800, costUsd: usd(0.0058), cacheSavingUsd: usd(0.0042) };
  expect(run).toMatchObject(expected);
  expect(await total()).toMatchObject(expected);
  const spent = await db().spending.findFirstOrThrow({ where: { subjectId: run.taskId } });
  expect(spent).toMatchObject({ tokens: 4200n, usd: usd(0.0058) });
});

it.each([
  ["with no price of its own", usage(1000), { cachedInputTokens: 1000, costUsd: usd(0.005), cacheSavingUsd: 0 }],
  ["beyond the whole input", usage(9000), { cachedInputTokens: 2000 }],
  ["below zero", usage(-5), { cachedInputTokens: 0 }],
  ["that is not reported", null, { cachedInputTokens: null, cacheSavingUsd: null }],
])("counts cached input %s", async (_, reported, expected) => {
  app.configure(PRICES);
  app.model.script = () => ({ text: "Done", usage: reported });
  expect(await ran()).toMatchObject(expected);
  expect(await total()).toMatchObject(expected);
});

it("marks a request to Anthropic for caching, and pays its premium for what is written", async () => {
  const { id: modelId } = await givenClaude({ inputPrice: 4, outputPrice: 20, cachedInputPrice: 0.4 });
  const [start, ...rest] = SAYS_OK.anthropic;
  const reported = { input_tokens: 10, cache_read_input_tokens: 1000, cache_creation_input_tokens: 400 };
  wire.willAnswer({ events: [{ ...start, message: { ...start.message, usage: reported } }, ...rest] });
  expect(await ran({ modelId })).toMatchObject({
    inputTokens: 1410,
    cachedInputTokens: 1000,
    costUsd: usd((10 * 4 + 1000 * 0.4 + 400 * 5 + 2 * 20) / 1e6),
    cacheSavingUsd: usd((1000 * 3.6 - 400) / 1e6),
  });
  const marked = [{ cache_control: { type: "ephemeral" } }];
  expect(wire.requests[0].body).toMatchObject({ system: marked, messages: [{ content: marked }] });
});

it("refuses a price for cached input that is above the input's, or alone", async () => {
  const refusal = { key: "agents.errors.cachedPrice", field: "cachedInputPrice" };
  await expect(givenClaude({ cachedInputPrice: 1 })).rejects.toMatchObject(refusal);
  const { id } = await givenClaude({ inputPrice: 4, outputPrice: 20, cachedInputPrice: 0.4 });
  await expect(updateModel(app.owner, { id, inputPrice: 0.3 })).rejects.toMatchObject(refusal);
});
