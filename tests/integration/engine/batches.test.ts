import type { Worker } from "node:worker_threads";
import { expect, inject, it, onTestFinished } from "vitest";
import { createConversation } from "@/features/conversations/server/conversations";
import { takeLease } from "@/ledger/leases";
import { db, transaction } from "@/server/database/client";
import { processWide } from "@/server/process-wide";
import { at, finish, givenOutsider, givenTask, runsOf, setUpApp, tick } from "../../support/app";
import { echo, latch, NEVER } from "../../support/mock-model";
import { call, inTurn } from "../../support/scripts";
import { eventually } from "../../support/wait";

// Runs that fire together share queries and one thread.

const app = setUpApp();

const runningIds = async () => (await db().run.findMany({ where: { status: "running" } })).map(({ id }) => id);
const finishTogether = async (now: Date) => Promise.all((await runningIds()).map((id) => finish(id, () => now)));

it("gives each of several workspaces' runs its own history, notes and budget", async () => {
  const names = ["Alpha", "Bravo", "Charlie", "Delta", "Spent"];
  const tasks = [];
  for (const name of names) {
    const owner = await givenOutsider();
    const target = { mode: "fixed", conversationId: (await createConversation(owner, {})).id } as const;
    const schedule = { kind: "interval", everySeconds: 3600 } as const;
    tasks.push({ owner, task: await givenTask(owner, { name, prompt: name, schedule, target }) });
  }
  await db().task.updateMany({ where: { name: "Spent" }, data: { budget: { period: "day", tokens: 1 } } });
  app.model.script = (request) =>
    inTurn(call("write_notes", { notes: `Noted ${request.prompt}` }), `Said ${request.prompt}`)(request);

  for (const time of ["09:00", "10:00"]) {
    app.model.requests.length = 0;
    await tick(at(time));
    await finishTogether(at(time));
  }

  for (const name of names.slice(0, -1)) {
    const sent = JSON.stringify(app.model.requestsFor(name)[0].body.messages);
    expect(sent).toMatch(new RegExp(`Said ${name}.*Noted ${name}.*The last success was`));
    expect(names.filter((other) => sent.includes(other))).toEqual([name]);
  }
  const ends = await Promise.all(tasks.map(async ({ owner, task }) => (await runsOf(owner, task))[0].status));
  expect(ends).toEqual(["succeeded", "succeeded", "succeeded", "succeeded", "failed"]);
});

it("retries the calls of a thread that fails, on a new one", async () => {
  app.model.script = (request) => (request.attempt === 0 ? NEVER : echo(request));
  const task = await givenTask(app.owner);
  await tick(at("09:00"));
  const firstTry = finishTogether(at("09:00"));
  await eventually(() => expect(app.model.requests).toHaveLength(1));
  const { thread } = processWide<{ thread?: { worker: Worker } }>("modelThread", () => ({}));
  thread.worker.emit("error", new Error("Out of memory"));
  await firstTry;

  await finishTogether(at("09:01"));
  expect(await runsOf(app.owner, task)).toMatchObject([{ status: "succeeded", retryCount: 1 }]);
});

it.runIf(inject("database") === "postgres")("renews the other leases while one run's row is locked", async () => {
  await Promise.all([givenTask(app.owner), givenTask(app.owner)]);
  await tick(at("09:00"));
  const [locked, free] = await Promise.all((await runningIds()).map((id) => takeLease(id, at("09:00"))));
  const [held, released] = [latch(), latch()];
  const holding = transaction(async (tx) => {
    await tx.$executeRaw`SELECT FROM runs WHERE id = ${locked.runId}::uuid FOR UPDATE`;
    held.open();
    await released.opened;
  });
  onTestFinished(() => {
    released.open();
    return holding;
  });
  await held.opened;

  for (const lease of [locked, free]) lease.setDraft("So far");
  await eventually(async () =>
    expect(await db().run.findUnique({ where: { id: free.runId } })).toMatchObject({ draft: "So far" }),
  );
  expect(locked.signal.aborted).toBe(false);
});
