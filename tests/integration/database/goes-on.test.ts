import { createReadStream } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, inject, it } from "vitest";
import { findActor } from "@/access/actor";
import { type Caller, callerOf } from "@/access/caller";
import { deliver, readyLanes } from "@/engine/deliver/deliver";
import { startRuns } from "@/engine/schedule/start";
import { decideApproval } from "@/features/approvals/server/approvals";
import { sealSettings } from "@/features/channels/server/config";
import { sendMessage } from "@/features/conversations/server/chat";
import { listConversations } from "@/features/conversations/server/conversations";
import { getRetention } from "@/features/runs/server/retention/settings";
import { openBackup } from "@/server/database/backup/format";
import { restoreBackup } from "@/server/database/backup/restore";
import { db } from "@/server/database/client";
import { type OpenDatabase, openDatabase, withConnection } from "@/server/database/open";
import { log } from "@/server/log";
import { loadSettings } from "@/server/settings";
import { finish } from "../../support/app";
import { DUMP_ENV, DUMPS_FOLDER } from "../../support/dumps";
import { fakeTelegram } from "../../support/fakes/telegram";
import { type MockModel, startMockModel } from "../../support/mock-model";
import { planner } from "../../support/plans";
import { root } from "../../support/programs";
import { freshStorage } from "../../support/storage";

// What 0.1.0 left unfinished in its dump is taken up an hour later.

const clock = () => new Date("2026-12-26T11:20:00Z");
// Its workspace has a budget in dollars.
const ENV = { CARILLON_MODEL_INPUT_PRICE: "1", CARILLON_MODEL_OUTPUT_PRICE: "1", CARILLON_ALLOWED_HOSTS: "127.0.0.1" };
let database: OpenDatabase;
let model: MockModel;
let owner: Caller;

beforeAll(async () => {
  log.level = "silent";
  model = await startMockModel();
  const storage = await freshStorage(inject("database"));
  const settings = loadSettings({ ...storage, ...DUMP_ENV, ...model.env, ...ENV });
  const backup = await openBackup(createReadStream(path.join(DUMPS_FOLDER, "0.1.0.jsonl.gz")));
  await withConnection(settings, root, (client) => restoreBackup(client, backup, { root }));
  database = await openDatabase(settings, root);
  owner = callerOf(await findActor({ role: "owner" }), clock());
});
afterAll(() => Promise.all([database?.close(), model?.stop()]));

async function carryOut(id: string) {
  while (await startRuns(clock));
  await finish(id, clock);
  return db().run.findUnique({ where: { id } });
}

it("sends the pending delivery, once", async () => {
  const telegram = await fakeTelegram();
  const sealedConfig = sealSettings(telegram.config, owner.workspaceId);
  await db().channel.updateMany({ where: { kind: "telegram" }, data: { sealedConfig } });
  for (const _ of [1, 2]) for (const { lane } of await readyLanes(clock(), clock())) while (await deliver(lane, clock));
  await telegram.stop();
  expect(telegram.posts).toMatchObject([{ text: expect.stringContaining("Hello.") }]);
  expect(await db().delivery.count({ where: { status: { not: "sent" } } })).toBe(0);
});

it("makes the call that was waiting for approval", async () => {
  const { id, runId } = await db().approval.findFirst();
  await decideApproval(owner, { id, decision: "once" });
  model.script = () => "Paused.";
  expect(await carryOut(runId)).toMatchObject({ status: "succeeded", output: "Paused." });
  expect(await db().task.findFirst({ where: { name: "Digest" } })).toMatchObject({ status: "paused" });
});

it("carries out the plan that was open", async () => {
  const { id, conversationId } = await db().plan.findFirst({ where: { content: { path: ["state"], equals: "todo" } } });
  model.script = planner([]);
  const goAhead = async () => carryOut((await sendMessage(owner, { id: conversationId, text: "go ahead" })).runId);
  // 0.1.0 kept no record of having shown it, so it is shown once more.
  expect((await goAhead()).output).toContain("The plan is unchanged");
  expect(await goAhead()).toMatchObject({ reason: null, output: "Everything is done." });
  expect((await db().plan.findUnique({ where: { id } })).content).toMatchObject({
    state: "done",
    subtasks: [{ outcome: "Outcome 0" }, { outcome: "Outcome 1" }],
  });
});

it("finds an old message, and keeps the period of retention", async () => {
  const { items } = await listConversations(owner, { search: "something else", limit: 10 });
  expect(items).toMatchObject([{ title: "Planning" }]);
  expect(await getRetention(owner)).toMatchObject({ days: 365, runDays: null });
});
