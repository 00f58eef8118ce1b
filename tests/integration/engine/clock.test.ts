import pg from "pg";
import { afterEach, beforeEach, describe, expect, inject, it, vi } from "vitest";
import { callerOf } from "@/access/caller";
import { handleHealth } from "@/api/health";
import { getStatus } from "@/api/status";
import { readyLanes } from "@/engine/deliver/deliver";
import { readyRuns } from "@/engine/schedule/agenda";
import { patienceFor } from "@/engine/upkeep/clock/rules";
import { watchClock } from "@/engine/upkeep/clock/watch";
import { readClockState, recordTick } from "@/engine/upkeep/last-tick";
import { problemsOf } from "@/features/admin/problems";
import { createChannel } from "@/features/channels/server/channels";
import { listInbox } from "@/features/inbox/server/inbox";
import { pauseTask, resumeTask } from "@/features/tasks/server/change";
import { getTask } from "@/features/tasks/server/read";
import { takeLease } from "@/ledger/leases";
import { hasOtherServers } from "@/server/changes";
import { db } from "@/server/database/client";
import { cron, givenTask, givenTeammate, runsOf, setUpApp, tick } from "../../support/app";
import { asUser } from "../../support/callers";
import { eventually } from "../../support/wait";

const app = setUpApp();

/** Far ahead of the database's own clock, which therefore never speaks against this one. */
const at = (time: string, day = "2124-03-06") => new Date(`${day}T${time}Z`);
const START = at("01:00:30");
let watch = {};

beforeEach(async () => {
  await db().enginePulse.deleteMany();
  watch = {};
});

afterEach(() => void vi.useRealTimers());

/** All that a driver does at `now`, `elapsedMs` into its process's life. */
async function serve(now: Date, elapsedMs = 0) {
  await watchClock({ wall: () => now, monotonic: () => elapsedMs }, watch);
  await recordTick(now);
  await tick(now);
}

const givenReminder = (schedule: object, now = START, fields = {}) =>
  givenTask(app.owner, { type: "text", schedule, ...fields }, now);
const once = (runAt: Date) => ({ kind: "once", runAt: runAt.toISOString() });
const nextOf = async (task: { id: string }) => (await getTask(app.owner, task)).nextRunAt?.slice(5, 16);
const firesOf = async (task: { id: string }) =>
  (await runsOf(app.owner, task))
    .filter(({ trigger }) => trigger === "scheduled")
    .map(({ scheduledFor, status }) => `${scheduledFor.slice(11, 16)} ${status}`);
const alertsOf = async (actor = app.owner) =>
  (await listInbox(actor, { kind: "alert", limit: 10 })).items.map(({ reason }) => reason);

it("fires again at the true time after a start eight hours ahead, with one record for each fire", async () => {
  const member = await givenTeammate(app.owner);
  await db().user.update({ where: { id: app.owner.userId }, data: { isInstanceAdmin: true } });
  const task = await givenReminder(cron("* * * * *"));
  for (const time of ["01:01", "09:01", "09:02", "01:04:10", "01:05"]) await serve(at(time));

  expect(await firesOf(task)).toEqual([
    "01:01 succeeded",
    "01:02 skipped_missed",
    "01:03 skipped_missed",
    "01:04 succeeded",
    "01:05 succeeded",
  ]);
  const runs = await runsOf(app.owner, task);
  expect(runs.at(-1)?.scheduledFor).toBe(at("01:05").toISOString());
  expect(runs.filter(({ reasonCode }) => reasonCode === "ranEarly")).toHaveLength(2);
  expect([await alertsOf(), await alertsOf(member)]).toEqual([[expect.stringContaining("back by about 8 hours")], []]);
  expect(problemsOf(await getStatus(asUser(app.owner.userId, { now: at("01:05") })))).toEqual(["steppedBack"]);
  expect((await readClockState(at("01:05", "2124-03-07"))).steppedBack).toBeNull();

  await serve(at("09:02"));
  expect((await firesOf(task)).at(-1)).toBe("09:02 succeeded");
});

it("goes on at once when the wrong clock ran long enough to use up the coming fires", async () => {
  const task = await givenReminder(cron("*/20 * * * *"));
  for (const time of ["01:20", "01:40", "02:00", "02:20", "01:30", "01:40"]) await serve(at(time));
  expect(await firesOf(task)).toEqual(["01:20 succeeded", "01:40 succeeded"]);
  expect(await runsOf(app.owner, task)).toHaveLength(5);
});

it("sends a fire that ran early again at its true time, under a webhook-id of its own", async () => {
  const { id: channelId } = await createChannel(app.owner, {
    kind: "webhook",
    name: "Ops",
    url: "https://example.com",
  });
  await givenReminder(cron("*/20 * * * *"), START, { deliverTo: [{ channelId }] });
  const ids = new Set<string>();
  for (const [early, right] of [
    ["02:00", "01:10"],
    ["02:00", "01:15"],
    ["02:00", "02:00"],
  ]) {
    await serve(at(early));
    for (const { id } of await db().delivery.findMany()) ids.add(id);
    await serve(at(right));
    // The receiver remembers an id whose record has gone.
    if (ids.size > 1) await db().delivery.deleteMany();
  }
  expect(ids.size).toBe(3);
});

it.each([1, 5, 14])("doubles no fire when the clock steps back by %i minutes", async (minutes) => {
  const task = await givenReminder(cron("* * * * *"));
  const minute = (count: number) => new Date(+at("01:00") + count * 60_000);
  for (let count = 1; count <= 15; count++) await serve(minute(count));
  for (let count = 15 - minutes; count <= 17; count++) await serve(minute(count));
  const runs = await runsOf(app.owner, task);
  expect(runs.map(({ scheduledFor, status }) => [scheduledFor, status])).toEqual(
    Array.from({ length: 17 }, (_, index) => [minute(index + 1).toISOString(), "succeeded"]),
  );
});

it("repeats no fire of a fixed time that ran early, and gives back those that were called missed", async () => {
  const [ran, missed] = [await givenReminder(cron("0 9 * * *")), await givenReminder(cron("0 5 * * *"))];
  const [ranOnce, missedOnce] = [await givenReminder(once(at("09:00"))), await givenReminder(once(at("05:00")))];
  const ended = await givenReminder({ ...cron("0 * * * *"), end: { until: at("03:00").toISOString() } });
  const paused = await pauseTask(callerOf(app.owner, START), await givenReminder(cron("0 4 * * *")));
  await serve(at("09:00:05"));
  await resumeTask(callerOf(app.owner, at("09:00:10")), paused);
  const interval = await givenReminder({ kind: "interval", everySeconds: 600 }, at("09:00:10"));
  await serve(at("01:10"));

  expect(await Promise.all([ran, missed, ranOnce, missedOnce, ended, paused, interval].map(nextOf))).toEqual([
    "03-07T09:00",
    "03-06T05:00",
    undefined,
    "03-06T05:00",
    "03-06T02:00",
    "03-06T04:00",
    "03-06T01:20",
  ]);
  for (const time of ["05:00", "09:00"]) await serve(at(time));
  expect(await Promise.all([ran, ranOnce, missed, missedOnce].map(firesOf))).toEqual([
    ["09:00 succeeded"],
    ["09:00 succeeded"],
    ["05:00 succeeded"],
    ["05:00 succeeded"],
  ]);
});

it("frees the leases, deliveries and limits that the wrong clock dated", async () => {
  const channel = await createChannel(app.owner, { kind: "webhook", name: "Ops", url: "https://example.com/hook" });
  await givenReminder(cron("0 9 * * *"), START, { deliverTo: [{ channelId: channel.id }] });
  const task = await givenTask(app.owner, { schedule: cron("0 9 * * *") }, START);
  await serve(at("09:00"));
  const [run] = await runsOf(app.owner, task);
  (await takeLease(run.id, at("09:00")))?.drop();
  await db().rateLimit.create({ data: { key: "passwordChecks:someone", points: 99, expire: at("09:01") } });

  const [now, later] = [at("01:10"), at("01:15")];
  await serve(now);
  expect(await readyLanes(now, now)).toHaveLength(1);
  expect([await readyRuns(now, now), await readyRuns(later, later)]).toMatchObject([[], [{ id: run.id }]]);
  expect(await db().rateLimit.count()).toBe(0);
});

it("waits an hour before believing a clock that is behind weeks of runs, and says so meanwhile", async () => {
  const task = await givenReminder(cron("0 9 * * *"));
  for (const day of ["2124-03-06", "2124-03-20"]) await serve(at("09:00", day));
  const before = await runsOf(app.owner, task);
  const now = at("00:00", "2100-01-01");
  for (const elapsedMs of [0, 3_599_000]) await serve(now, elapsedMs);
  expect(await runsOf(app.owner, task)).toEqual(before);
  expect(await alertsOf()).toEqual([expect.stringContaining("behind")]);
  expect((await readClockState(now)).behindSeconds).toBeGreaterThan(0);

  await serve(now, 3_600_000);
  expect(await nextOf(task)).toBe("01-01T09:00");
});

it("leaves even a short history alone after a boot in 1970", async () => {
  const task = await givenReminder(once(at("09:00")));
  await serve(at("09:00"));
  vi.useFakeTimers({ toFake: ["Date"], now: 0 });
  await serve(new Date());
  expect((await handleHealth()).status).toBe(503);
  await serve(at("09:01"));
  expect([await firesOf(task), await runsOf(app.owner, task)]).toMatchObject([["09:00 succeeded"], { length: 1 }]);
  // On one machine, the database's clock is in 1970 too.
  expect(patienceFor(new Date(0), { databaseAheadMs: 0, futureHistoryMs: 0, hasOtherServers: false })).toBe(3_600_000);
});

it("takes no freeze, sleep or old backup for a step", async () => {
  const task = await givenReminder(cron("0 9 * * *"));
  await serve(at("09:00"));
  // A server thaws with the time that it read before it froze.
  await recordTick(at("01:00"));
  await tick(at("01:00"));
  for (const now of [at("09:00:01"), at("08:00", "2124-03-07"), at("09:00", "2124-03-07")]) await serve(now);
  expect([await firesOf(task), await alertsOf()]).toEqual([["09:00 succeeded", "09:00 succeeded"], []]);
  expect(await readClockState(at("09:00", "2124-03-07"))).toEqual({ behindSeconds: 0, steppedBack: null });
});

describe.runIf(inject("database") === "postgres")("beside a server whose clock is ahead", () => {
  beforeEach(async () => {
    const listener = new pg.Client(app.env.DATABASE_URL);
    await listener.connect();
    await listener.query("LISTEN carillon_changes");
    await eventually(async () => expect(await hasOtherServers()).toBe(true));
    return () => listener.end();
  });

  async function serveAhead(now: Date) {
    await recordTick(now);
    await tick(now);
  }

  it("repeats none of its fires, stays in service, and takes over when it has gone", async () => {
    const task = await givenReminder(cron("* * * * *"), at("08:59:30"));
    for (let minute = 0; minute < 4; minute++) {
      await serveAhead(at(`09:0${minute}`));
      await serve(at(`01:0${minute}`), minute * 60_000);
      await serveAhead(at(`09:0${minute}:05`));
    }
    expect((await runsOf(app.owner, task)).map(({ scheduledFor }) => scheduledFor.slice(11, 16))).toEqual([
      "09:00",
      "09:01",
      "09:02",
      "09:03",
    ]);
    expect(await alertsOf()).toEqual([expect.stringContaining("behind")]);
    vi.useFakeTimers({ toFake: ["Date"], now: at("01:03") });
    expect(await (await handleHealth()).json()).toEqual({ status: "ok", warning: expect.stringContaining("behind") });

    await serve(at("01:05"), 5 * 60_000);
    expect(await nextOf(task)).toBe("03-06T01:06");
  });

  it("alerts once to a gap that hovers about the tolerance", async () => {
    for (let second = 0; second < 60; second += 5) {
      await recordTick(new Date(+START + (second + 128) * 1000));
      await serve(new Date(+START + second * 1000), second * 1000);
    }
    expect(await alertsOf()).toHaveLength(1);
  });
});
