import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { handleInngest } from "@/api/inngest";
import { dispatch, expectNextStep } from "@/drivers/dispatcher/dispatch";
import { startRuns } from "@/engine/schedule/start";
import { runTaskNow } from "@/features/tasks/server/change";
import { givenTask, runsOf, setUpApp } from "../../support/app";
import { driveWithInngest } from "../../support/drivers";
import { startInngestStandIn } from "../../support/inngest-stand-in";
import { eventually } from "../../support/wait";

const app = setUpApp();
let standIn: Awaited<ReturnType<typeof startInngestStandIn>>;
let driver: Awaited<ReturnType<typeof driveWithInngest>>;
beforeAll(async () => {
  standIn = await startInngestStandIn();
  driver = await driveWithInngest(app, standIn);
});
afterAll(() => driver.stop());

it("sends again under a new id what Inngest acknowledged and lost, and sends no prompt", async () => {
  standIn.loses = ({ id }) => id?.endsWith("-0");
  const now = new Date();
  const task = await givenTask(
    app.owner,
    { schedule: { kind: "once", runAt: new Date(+now + 1000).toISOString() } },
    now,
  );

  const [run] = await eventually(async () => {
    const runs = await runsOf(app.owner, task);
    expect(runs).toMatchObject([{ status: "succeeded" }]);
    return runs;
  });
  const ids = standIn.received.filter(({ data }) => data.runId === run.id).map(({ id }) => id);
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
  await runTaskNow(app.owner, await givenTask(app.owner, { enabled: false }));
  // Not the present, so that the watchdog's own events can be told apart.
  const now = new Date(Date.now() + 3_600_000);
  for (let functions = 0; functions < 5; functions += 1) await dispatch(now);

  const ids = standIn.received.filter(({ data }) => data.at === +now).map(({ id }) => id);
  expect([...new Set(ids)]).toEqual([expect.stringMatching(/^start-/)]);
});

it("sends no event for a run between two steps, until its function has been away too long", async () => {
  // The watchdog forgets which runs are between steps whenever it registers again.
  await driver.stopDispatching();
  standIn.loses = () => true;
  const run = await runTaskNow(app.owner, await givenTask(app.owner, { enabled: false }));
  const eventsForRun = () => standIn.received.filter(({ data }) => data.runId === run.id);
  expectNextStep(run.id, true);
  while (await startRuns());

  await dispatch(new Date());
  expect(eventsForRun()).toEqual([]);
  const now = performance.now.bind(performance);
  const later = vi.spyOn(performance, "now").mockImplementation(() => now() + 60_000);
  await dispatch(new Date()).finally(() => later.mockRestore());
  expect(eventsForRun()).not.toEqual([]);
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
