import { afterAll, beforeAll, expect, it } from "vitest";
import { handleInngest } from "@/api/inngest";
import { dispatch } from "@/drivers/dispatcher/dispatch";
import { startRuns } from "@/engine/schedule/start";
import { runTaskNow } from "@/features/tasks/server/change";
import { handOverLeases } from "@/ledger/leases";
import { db } from "@/server/database/client";
import { givenTask, runsOf, setUpApp } from "../../support/app";
import { driveWithInngest } from "../../support/drivers";
import { startInngestStandIn } from "../../support/inngest-stand-in";
import { echo, latch, NEVER } from "../../support/mock-model";
import { eventually } from "../../support/wait";

const app = setUpApp();
let standIn: Awaited<ReturnType<typeof startInngestStandIn>>;
let driver: Awaited<ReturnType<typeof driveWithInngest>>;
beforeAll(async () => {
  standIn = await startInngestStandIn();
  driver = await driveWithInngest(app, standIn);
});
afterAll(() => driver.stop());

const untilIdle = () => eventually(() => expect(standIn.busyWorkers()).toBe(0));
const succeeded = () => db().run.count({ where: { status: "succeeded" } });

/** Only the cron's function runs, so it alone can explain what happens. */
async function queueWithEventsLost(runs: number) {
  standIn.loses = () => true;
  await untilIdle();
  for (let n = 0; n < runs; n += 1)
    await runTaskNow(app.owner, await givenTask(app.owner, { enabled: false, prompt: `Job ${n}` }));
}

it("sends again under a new id what Inngest acknowledged and lost, and sends no prompt", async () => {
  standIn.loses = ({ id }) => id?.endsWith("-0");
  const now = new Date();
  const task = await givenTask(
    app.owner,
    { schedule: { kind: "once", runAt: new Date(+now + 1000).toISOString() } },
    now,
  );

  await eventually(async () => expect(await runsOf(app.owner, task)).toMatchObject([{ status: "succeeded" }]));
  const ids = standIn.received.filter(({ data }) => data.at === +now + 1000).map(({ id }) => id);
  expect(new Set(ids).size).toBeGreaterThan(1);
  expect(app.model.requests).toHaveLength(1);
  expect(JSON.stringify(standIn.received)).not.toMatch(/Summarise|Digest/);
});

it("sends the events for later fires again once one turns out to be lost", async () => {
  standIn.loses = ({ id }) => id?.endsWith("-0");
  const now = new Date();
  const inMs = (ms: number) => ({ schedule: { kind: "once", runAt: new Date(+now + ms).toISOString() } }) as const;
  await givenTask(app.owner, { type: "text", ...inMs(1000) }, now);
  await givenTask(app.owner, inMs(100_000), now);

  await eventually(() =>
    expect(standIn.received.filter(({ data }) => data.at === +now + 100_000).length).toBeGreaterThan(1),
  );
});

it("starts nothing while Inngest runs nothing, and catches up afterwards", async () => {
  standIn.loses = () => true;
  await untilIdle();
  standIn.received.length = 0;
  const task = await givenTask(app.owner, { enabled: false });
  await runTaskNow(app.owner, task);
  await eventually(() => expect(standIn.received.length).toBeGreaterThan(1));
  expect(await runsOf(app.owner, task)).toMatchObject([{ status: "claimed" }]);

  standIn.loses = () => false;
  await eventually(async () => expect(await runsOf(app.owner, task)).toMatchObject([{ status: "succeeded" }]));
});

it("asks under one id for a start, however many functions dispatch while Inngest is behind", async () => {
  standIn.loses = () => true;
  await untilIdle();
  await runTaskNow(app.owner, await givenTask(app.owner, { enabled: false }));
  // Not the present, so that the watchdog's own events can be told apart.
  const now = new Date(Date.now() + 3_600_000);
  for (let functions = 0; functions < 5; functions += 1) await dispatch(now);

  const ids = standIn.received.filter(({ data }) => data.at === +now).map(({ id }) => id);
  expect([...new Set(ids)]).toEqual([expect.stringMatching(/^start-/)]);
});

it("takes many runs in one function, and slow steps hold no more workers than that", async () => {
  const answered = latch();
  app.model.script = (request) => answered.opened.then(() => echo(request));
  await queueWithEventsLost(5);
  standIn.runCron();
  await eventually(() => expect(app.model.requests).toHaveLength(5));
  for (let more = 0; more < 3; more += 1) standIn.runCron();
  await eventually(() => expect(standIn.busyWorkers()).toBeLessThanOrEqual(1));

  answered.open();
  await eventually(async () => expect(await succeeded()).toBe(5));
  expect(app.model.requests).toHaveLength(5);
});

it("asks under one id for the runs that are ready, whichever server dispatches", async () => {
  await queueWithEventsLost(3);
  while (await startRuns());
  const slotEnd = Math.ceil(Date.now() / 1000) * 1000 + 3_600_000;
  for (const earlyMs of [60, 30, 0]) await dispatch(new Date(slotEnd - earlyMs));

  const sent = standIn.received.filter(({ name, data }) => name === "carillon/run.ready" && data.at === slotEnd);
  expect(sent.map(({ id }) => id)).toEqual(Array(3).fill(`runs-${slotEnd}`));
});

it("ends its function when the server stops, and does not take back the run that it hands over", async () => {
  app.model.script = () => NEVER;
  await queueWithEventsLost(1);
  standIn.runCron();
  await eventually(() => expect(app.model.requests).toHaveLength(1));

  await driver.stopDispatching();
  await handOverLeases();
  standIn.runCron();
  await untilIdle();
  expect(await db().run.findMany()).toMatchObject([{ status: "running", leaseToken: null, stepCrashes: 0 }]);
  expect(app.model.requests).toHaveLength(1);
});

it("refuses an unsigned call, and has no route when Inngest is off", async () => {
  const call = () =>
    handleInngest(
      new Request("http://carillon.test/api/inngest?fnId=carillon-fire&stepId=step", {
        method: "POST",
        headers: { host: "carillon.test" },
        body: "{}",
      }),
    );
  expect((await call()).status).toBe(401);
  app.configure({ INNGEST_EVENT_KEY: "", INNGEST_SIGNING_KEY: "" });
  expect((await call()).status).toBe(404);
});
