import { randomUUID } from "node:crypto";
import type { Worker } from "node:worker_threads";
import { expect, inject, it, onTestFinished } from "vitest";
import { recordOutcome } from "@/engine/step/record";
import { createConversation } from "@/features/conversations/server/conversations";
import { takeLease } from "@/ledger/leases";
import { db, transaction } from "@/server/database/client";
import { processWide } from "@/server/process-wide";
import { settings } from "@/server/settings";
import { at, finish, givenOutsider, givenTask, runsOf, setUpApp, tick } from "../../support/app";
import { echo, latch, NEVER } from "../../support/mock-model";
import { call, inTurn } from "../../support/scripts";
import { eventually } from "../../support/wait";

// Runs that fire together share queries, commits and one thread.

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
  const [locked, free] = await givenLeases(2);
  await lockRun(locked.runId);

  for (const lease of [locked, free]) lease.setDraft("So far");
  await eventually(async () =>
    expect(await db().run.findUnique({ where: { id: free.runId } })).toMatchObject({ draft: "So far" }),
  );
  expect(locked.signal.aborted).toBe(false);
});

async function givenTasksRunning(count: number) {
  for (let made = 0; made < count; made++) await givenTask(app.owner);
  await tick(at("09:00"));
}

async function givenLeases(count: number) {
  await givenTasksRunning(count);
  const leases = await Promise.all((await runningIds()).map((id) => takeLease(id, at("09:00"))));
  onTestFinished(() => {
    for (const lease of leases) lease.drop();
  });
  return leases;
}

async function lockRun(id: string) {
  const [held, released] = [latch(), latch()];
  const holding = transaction(async (tx) => {
    await tx.$executeRaw`SELECT FROM runs WHERE id = ${id}::uuid FOR UPDATE`;
    held.open();
    await released.opened;
  });
  function release() {
    released.open();
    return holding;
  }
  onTestFinished(release);
  await held.opened;
  return release;
}

const succeed = (lease, more = {}) =>
  recordOutcome(lease, { next: "succeed", answer: `Said ${lease.runId}`, ...more }, at("09:00"));
const runOf = ({ runId }) => db().run.findUniqueOrThrow({ where: { id: runId } });

it("gives a run's lease to only one of those who ask at once", async () => {
  await Promise.all([givenTask(app.owner), givenTask(app.owner)]);
  await tick(at("09:00"));
  const ids = await runningIds();
  const leases = (await Promise.all([...ids, ...ids, ...ids].map((id) => takeLease(id, at("09:00"))))).filter(Boolean);
  for (const lease of leases) lease.drop();

  expect(leases.map(({ runId }) => runId).sort()).toEqual(ids.sort());
  for (const lease of leases) expect(await runOf(lease)).toMatchObject({ leaseToken: lease.token, stepCrashes: 0 });
});

it("commits steps that end together at once, but for one whose lease is lost", async () => {
  const [lost, ...held] = await givenLeases(4);
  const recorded = await Promise.all([{ ...lost, token: randomUUID() }, ...held].map((lease) => succeed(lease)));

  expect(recorded.map(Boolean)).toEqual([false, true, true, true]);
  expect(await runOf(lost)).toMatchObject({ status: "running", output: null });
  for (const lease of held) expect(await runOf(lease)).toMatchObject({ output: `Said ${lease.runId}` });
  expect(await db().$queryRaw`SELECT DISTINCT xmin::text FROM messages WHERE role = 'assistant'`).toHaveLength(1);
});

it("fails only the step whose own write fails", async () => {
  const [first, bad, last] = await givenLeases(3);
  const afterWrite = [(tx) => tx.$executeRaw`SELECT 1 / 0`];
  const ends = await Promise.allSettled([succeed(first), succeed(bad, { afterWrite }), succeed(last)]);

  expect(ends.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  const runs = await Promise.all([first, bad, last].map(runOf));
  expect(runs.map(({ status }) => status)).toEqual(["succeeded", "running", "succeeded"]);
  expect(await db().inboxItem.count()).toBe(2);
});

it.runIf(inject("database") === "postgres")("commits the other steps while one run's row is locked", async () => {
  const [locked, free] = await givenLeases(2);
  const release = await lockRun(locked.runId);
  const [waiting, done] = [succeed(locked), succeed(free)];

  expect(await done).toMatchObject({ next: "succeed" });
  await release();
  expect(await waiting).toMatchObject({ next: "succeed" });
});

it("lets runs that crashed together lapse apart the next time", async () => {
  await givenTasksRunning(8);
  const ids = await runningIds();
  async function lapsesIfTakenAt(now: Date) {
    await Promise.all(ids.map(async (id) => (await takeLease(id, now)).drop()));
    return (await db().run.findMany()).map(({ availableAt }) => +availableAt - +now);
  }
  const leaseMs = settings().CARILLON_LEASE_SECONDS * 1000;
  expect(new Set(await lapsesIfTakenAt(at("09:00")))).toEqual(new Set([leaseMs]));

  const waits = await lapsesIfTakenAt(at("10:00"));
  expect(new Set(waits).size).toBeGreaterThan(2);
  expect(waits.filter((wait) => wait < leaseMs || wait > 3 * leaseMs)).toEqual([]);
});
