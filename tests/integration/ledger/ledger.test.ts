import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { callerOf } from "@/access/caller";
import { createConversation } from "@/features/conversations/server/conversations";
import { createTopic } from "@/features/conversations/server/topics";
import { recordFires } from "@/features/tasks/server/fires";
import { begin } from "@/ledger/begin";
import { enqueue, scheduledRun } from "@/ledger/enqueue";
import { finish } from "@/ledger/finish";
import { withQueue } from "@/ledger/lock";
import { postTexts } from "@/ledger/post-texts";
import { db, transaction } from "@/server/database/client";
import { settings as instance } from "@/server/settings";
import { at, cron, givenTask, runsOf, setUpApp, tick } from "../../support/app";

const app = setUpApp();
const NOW = at("09:00:01");
const queue = (runs) => withQueue((tx) => enqueue(tx, runs, NOW));

describe("enqueue", () => {
  it("gives a task one run for each key, within a batch and across callers", async () => {
    const [first, second] = [await givenTask(app.owner), await givenTask(app.owner)];
    const keyed = ({ id }, dedupeKey) => ({ taskId: id, origin: "manual", whenBusy: "wait", dueAt: NOW, dedupeKey });
    const batch = [keyed(first, "a"), keyed(first, "a"), keyed(first, "b"), keyed(second, "a")];
    expect((await Promise.all([queue(batch), queue(batch)])).flat()).toHaveLength(3);
    expect(await queue([keyed(first, undefined), keyed(first, undefined)])).toHaveLength(2);
  });

  it("replaces only a queued run that asked to be replaced", async () => {
    const task = await givenTask(app.owner);
    const manual = (whenBusy) => ({ taskId: task.id, origin: "manual", whenBusy, dueAt: at("08:30") });
    await queue([scheduledRun(task.id, at("08:10")), manual("retry"), manual("wait")]);
    await queue([scheduledRun(task.id, at("09:00"))]);
    expect((await runsOf(app.owner, task)).map(({ reasonCode }) => reasonCode)).toEqual([
      "superseded",
      null,
      null,
      null,
    ]);
  });

  it("lets a task's run wait for as long as its task is busy", async () => {
    const task = await givenTask(app.owner, { enabled: false });
    const manual = (whenBusy, time) => ({ taskId: task.id, origin: "manual", whenBusy, dueAt: at(time) });
    await queue([manual("retry", "08:10"), manual("wait", "08:20"), manual("retry", "08:30")]);
    for (const time of ["09:00", "09:10", "09:20", "09:30"]) await tick(at(time));
    expect((await runsOf(app.owner, task)).map(({ status }) => status)).toEqual(["running", "claimed", "skipped_busy"]);
  });

  it("keeps waiting runs out of other tasks' way, and starts them in order as their task is freed", async () => {
    const [busy, other] = [await givenTask(app.owner, { enabled: false }), await givenTask(app.owner)];
    const waiting = (_, n) => ({
      taskId: busy.id,
      origin: "manual",
      whenBusy: "wait",
      dueAt: new Date(+at("08:10") + n),
    });
    const [first, second] = await queue(Array.from({ length: instance().CARILLON_MAX_RUNNING + 1 }, waiting));
    await tick(NOW);
    expect(await runsOf(app.owner, other)).toMatchObject([{ status: "running" }]);

    await transaction((tx) => finish(tx, [{ id: first, status: "succeeded" }], NOW));
    await tick(NOW);
    expect(await db().run.findMany({ where: { taskId: busy.id, status: "running" } })).toMatchObject([{ id: second }]);
  });
});

it("marks a conversation with the private data of every text that is posted to it in one batch", async () => {
  const { id: conversationId } = await createConversation(callerOf(app.owner), {});
  for (const source of ["sql", "upload"]) {
    const { id } = await givenTask(app.owner, { type: "text", target: { mode: "fixed", conversationId } });
    await db().task.update({ where: { id }, data: { privateData: [source] } });
  }
  await tick(NOW);
  const { privateData } = await db().conversation.findUniqueOrThrow({ where: { id: conversationId } });
  expect(privateData.toSorted()).toEqual(["sql", "upload"]);
});

it("finishes a run once, whoever else tries", async () => {
  const task = await givenTask(app.owner);
  await tick(NOW);
  const [{ id }] = await runsOf(app.owner, task);
  const end = (text) =>
    transaction((tx) => finish(tx, [{ id, status: "succeeded", output: text, message: text }], NOW));
  await Promise.all([end("One"), end("Two")]);
  const [{ output }] = await runsOf(app.owner, task);
  expect(await db().message.findMany({ where: { role: "assistant" } })).toMatchObject([{ text: output }]);
  expect(await db().inboxItem.count()).toBe(1);
});

describe("the fast path for text", () => {
  const TABLES = ["tasks", "runs", "conversations", "messages", "inbox_items", "deliveries"];

  /** Every column of every row that `fire` leaves, which is then undone. New ids are named in order of appearance. */
  async function rowsAfter(fire) {
    let text = "";
    await expect(
      withQueue(async (tx) => {
        await fire(tx);
        // It spares a success the review for alerts, and a sequence is not rolled back.
        const rows = (table) => `SELECT to_jsonb(t) - 'reviewed' - 'position' AS row FROM ${table} t ORDER BY id`;
        const tables = [];
        for (const table of TABLES) tables.push([table, await tx.$queryRawUnsafe(rows(table))]);
        text = JSON.stringify(Object.fromEntries(tables));
        throw new Error("Undo");
      }),
    ).rejects.toThrow("Undo");
    const ids = new Map();
    return JSON.parse(text.replace(/[\da-f]{8}-[\da-f-]{27}/g, (id) => ids.get(id) ?? ids.set(id, ids.size).get(id)));
  }

  it("leaves the rows that enqueue, begin and finish leave", async () => {
    const { workspaceId } = app.owner;
    const topic = await createTopic(app.owner, { name: "News" });
    const channel = await db().channel.create({
      data: { workspaceId, name: "Hook", kind: "webhook", sealedConfig: "" },
    });
    const shapes = fc.record({
      saveToInbox: fc.boolean(),
      topicId: fc.constantFrom(null, topic.id),
      deliverTo: fc.subarray([{ channelId: channel.id }, { channelId: randomUUID(), chatId: "gone" }]),
      privateData: fc.subarray(["sql", "upload"]),
      end: fc.constantFrom(undefined, { count: 1 }, { count: 2 }),
      nextRunAt: fc.constantFrom(null, at("10:00")),
      hasFiredAlready: fc.constantFrom(false, false, false, true),
    });

    for (const { end, nextRunAt, hasFiredAlready, deliverTo, ...settings } of fc.sample(shapes, {
      seed: 13,
      numRuns: 30,
    })) {
      const { id: taskId } = await givenTask(app.owner, { type: "text", prompt: "Stand-up 🔔" });
      const schedule = { ...cron("0 * * * *"), end };
      await db().task.update({
        where: { id: taskId },
        data: { ...settings, schedule, runRules: { quiet: true }, ...(deliverTo.length > 0 && { deliverTo }) },
      });
      const dueAt = at("09:00");
      const missed = { reason: { code: "missedPaused" }, reviewed: true };
      if (hasFiredAlready) await queue([{ ...scheduledRun(taskId, dueAt), missed }]);

      const fast = await rowsAfter((tx) => postTexts(tx, [{ taskId, dueAt, nextRunAt }], NOW));
      const general = await rowsAfter(async (tx) => {
        await recordFires(tx, [{ taskId, fire: dueAt, missed: [], nextRunAt }], NOW);
        await begin(tx, await tx.run.findMany({ where: { status: "claimed" }, select: { id: true, type: true } }), NOW);
      });
      expect(fast).toEqual(general);
      expect(fast.messages).toHaveLength(hasFiredAlready ? 0 : 1);
      expect(fast.deliveries).toHaveLength(hasFiredAlready ? 0 : deliverTo.length);
      await db().task.deleteMany();
    }
  });
});
