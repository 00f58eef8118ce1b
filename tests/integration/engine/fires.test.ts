import { validate } from "uuid";
import { describe, expect, it } from "vitest";
import { callerOf } from "@/access/caller";
import { claimBatch, claimDue } from "@/engine/schedule/claim";
import { deleteTask, pauseTask, resumeTask, runTaskNow, updateTask } from "@/features/tasks/server/change";
import { getTask } from "@/features/tasks/server/read";
import { db } from "@/server/database/client";
import { at, cron, givenOutsider, givenTask, runsOf, setUpApp, tick } from "../../support/app";
import { COPY_TASK } from "../../support/crowd";

const app = setUpApp();
const iso = (time: string) => at(time).toISOString();
const textTask = (fields = {}) => givenTask(app.owner, { type: "text", ...fields });
const every = (minutes: number) => ({ kind: "interval", everySeconds: minutes * 60 }) as const;

async function history(task: { id: string }) {
  return (await runsOf(app.owner, task)).map((run) => `${run.scheduledFor.slice(11, 16)} ${run.status}`);
}

describe("claiming", () => {
  it("claims nothing a millisecond early", async () => {
    const task = await textTask();
    await tick(at("08:59:59.999"));
    expect(await history(task)).toEqual([]);
    await tick(at("09:00"));
    expect(await runsOf(app.owner, task)).toMatchObject([
      { status: "succeeded", scheduledFor: iso("09:00"), startedAt: iso("09:00") },
    ]);
  });

  it("fires each due time once when five schedulers tick together", async () => {
    const tasks = await Promise.all(Array.from({ length: 20 }, () => textTask({ schedule: cron("* 9 * * *") })));
    for (const time of ["09:00", "09:01", "09:02"]) await Promise.all(Array.from({ length: 5 }, () => tick(at(time))));

    for (const task of tasks)
      expect(await history(task)).toEqual(["09:00 succeeded", "09:01 succeeded", "09:02 succeeded"]);
    expect(await db().message.count()).toBe(60);
  });

  it("records a due time once even if the task comes round to it again", async () => {
    const task = await textTask();
    await tick(at("09:00"));
    await db().task.update({ where: { id: task.id }, data: { nextRunAt: at("09:00") } });
    await tick(at("09:00:01"));
    expect(await history(task)).toEqual(["09:00 succeeded"]);
  });

  it("claims a crowd larger than one batch against one clock", async () => {
    await db().$executeRawUnsafe(COPY_TASK, (await textTask({ graceSeconds: 0 })).id, 1500);
    let looks = 0;
    await claimDue(at("09:00"), () => new Date(+at("09:00") + 60_000 * looks++));
    expect(await db().run.groupBy({ by: ["status"], _count: true })).toEqual([{ status: "succeeded", _count: 1501 }]);
  });

  it("gives each of a mixed crowd one run, while three servers claim it and tasks are paused", async () => {
    await db().$executeRawUnsafe(COPY_TASK, (await textTask()).id, 1499);
    await db().$executeRawUnsafe(COPY_TASK, (await givenTask(app.owner)).id, 19);
    const texts = await db().task.findMany({ where: { type: "text" }, orderBy: { id: "desc" }, select: { id: true } });
    const last = texts.filter(({ id }) => validate(id)).slice(0, 10);
    const pauseEach = async () => {
      for (const { id } of last) await pauseTask(callerOf(app.owner, at("08:59")), { id });
    };
    await Promise.all([pauseEach(), ...[1, 2, 3].map(() => claimDue(at("09:00")))]);

    const tasks = await db().task.findMany({ include: { runs: { select: { status: true } } } });
    const ends = tasks.map(({ type, status, nextRunAt, startedCount, runs }) =>
      [type, status, nextRunAt > at("09:00") ? "moved" : "due", startedCount, ...runs.map((run) => run.status)].join(
        " ",
      ),
    );
    const allowed = /^(text (active|paused) moved 1 succeeded|text paused due 0|agent active moved 0 claimed)$/;
    expect(ends.filter((end) => !allowed.test(end))).toEqual([]);
    expect(ends.filter((end) => end.includes("paused"))).toHaveLength(10);
    expect(await db().message.count()).toBe(ends.filter((end) => end.endsWith("succeeded")).length);
  });

  it("finds another workspace's fire behind a backlog of many instants", async () => {
    await db().$executeRawUnsafe(COPY_TASK, (await textTask({ schedule: every(60) })).id, 300);
    await db().$executeRaw`
      UPDATE tasks SET anchor_at = anchor_at - back, next_run_at = next_run_at - back
      FROM (SELECT id, row_number() OVER () * interval '10 ms' AS back FROM tasks) shift WHERE shift.id = tasks.id`;
    const neighbour = await givenOutsider();
    const theirs = await givenTask(neighbour, { type: "text" });
    expect(await claimBatch([], () => at("09:00"))).toMatchObject({ mayBeMore: true });
    expect(await runsOf(neighbour, theirs)).toMatchObject([{ status: "succeeded" }]);
  });

  it.each([[{ x: 1 }], [[{ channelId: "junk" }]], [[7]], ["text"]])(
    "records a failed delivery for the stored destinations %j, and fires the others",
    async (deliverTo) => {
      const [broken, other] = [await textTask(), await textTask()];
      await db().task.update({ where: { id: broken.id }, data: { deliverTo } });
      await tick(at("09:00"));
      expect([await history(broken), await history(other)]).toEqual([["09:00 succeeded"], ["09:00 succeeded"]]);
      expect(await db().delivery.findMany()).toMatchObject([{ status: "failed", reason: { code: "channelGone" } }]);
    },
  );

  it.each([
    ["a bad cron", { kind: "cron", cron: "never", timezone: "UTC" }],
    ["an unknown zone", { kind: "cron", cron: "0 9 * * *", timezone: "Mars/Olympus" }],
    ["an interval of nothing", { kind: "interval", everySeconds: 0 }],
    ["the wrong shape", "0 9 * * *"],
  ])("pauses a task stored with %s, and fires the others", async (_name, schedule) => {
    const [before, broken, after] = [await textTask(), await textTask(), await textTask()];
    await db().task.update({ where: { id: broken.id }, data: { schedule } });
    await tick(at("09:00"));

    expect([await history(before), await history(after)]).toEqual([["09:00 succeeded"], ["09:00 succeeded"]]);
    expect(await getTask(app.owner, broken)).toMatchObject({
      status: "paused",
      schedule: null,
      statusReason: expect.stringContaining("can’t be read"),
    });
    await expect(resumeTask(app.owner, broken)).rejects.toMatchObject({ field: "schedule" });

    const mended = await updateTask(callerOf(app.owner, at("09:30")), {
      id: broken.id,
      schedule: cron("0 10 * * *"),
      enabled: true,
    });
    expect(mended).toMatchObject({ status: "active", statusReason: null, nextRunAt: iso("10:00") });
  });
});

describe("after an outage", () => {
  it("runs only the latest fire", async () => {
    const task = await textTask({ schedule: cron("0 9-12 * * *") });
    await tick(at("11:05"));
    expect(await history(task)).toEqual(["09:00 skipped_missed", "10:00 skipped_missed", "11:00 succeeded"]);
    expect((await getTask(app.owner, task)).nextRunAt).toBe(iso("12:00"));
  });

  it("misses the latest too once it is past the grace, and says by how much", async () => {
    const task = await textTask();
    await tick(at("09:05:01"));
    expect(await runsOf(app.owner, task)).toMatchObject([
      {
        status: "skipped_missed",
        startedAt: null,
        conversationId: null,
        reason: expect.stringMatching(/301 s .* grace of 300 s/),
      },
    ]);
  });

  it("folds all but the last hundred missed fires into one record", async () => {
    const task = await textTask({ schedule: cron("* * * * *") });
    await tick(at("12:00"));

    const runs = await runsOf(app.owner, task);
    expect(runs).toHaveLength(102);
    expect(runs[0]).toMatchObject({
      status: "skipped_missed",
      folded: { count: 139, from: iso("08:01"), to: iso("10:19") },
    });
    expect(runs[1]).toMatchObject({ scheduledFor: iso("10:20"), folded: null });
    expect(runs[101]).toMatchObject({ scheduledFor: iso("12:00"), status: "succeeded" });
  });

  it("completes a one-off that it missed", async () => {
    const task = await textTask({ schedule: { kind: "once", runAt: iso("09:00") } });
    await tick(at("12:00"));
    expect(await history(task)).toEqual(["09:00 skipped_missed"]);
    expect(await getTask(app.owner, task)).toMatchObject({ status: "completed", nextRunAt: null });
  });
});

describe("pause and resume", () => {
  it("fires nothing while paused, then accounts for the gap", async () => {
    const task = await textTask({ schedule: cron("0 9-12 * * *") });
    expect(await pauseTask(callerOf(app.owner, at("08:30")), task)).toMatchObject({
      status: "paused",
      enabled: false,
      nextRunAt: null,
    });
    await tick(at("10:00"));
    expect(await history(task)).toEqual([]);

    expect(await resumeTask(callerOf(app.owner, at("10:03")), task)).toMatchObject({
      status: "active",
      nextRunAt: iso("11:00"),
    });
    await tick(at("10:03"));
    expect(await runsOf(app.owner, task)).toMatchObject([{ reasonCode: "missedPaused" }, { status: "succeeded" }]);
  });

  it("restarts an interval from the resume", async () => {
    const task = await textTask({ schedule: every(60) });
    await pauseTask(callerOf(app.owner, at("08:30")), task);
    expect((await resumeTask(callerOf(app.owner, at("09:02")), task)).nextRunAt).toBe(iso("10:02"));
    await tick(at("10:02"));
    expect(await history(task)).toEqual(["09:00 skipped_missed", "10:02 succeeded"]);
  });

  it("changes nothing when repeated", async () => {
    const task = await textTask({ schedule: every(60) });
    expect(await resumeTask(callerOf(app.owner, at("08:30")), task)).toEqual(task);
    const paused = await pauseTask(callerOf(app.owner, at("08:40")), task);
    expect(await pauseTask(callerOf(app.owner, at("08:50")), task)).toEqual(paused);
  });

  it.each([
    ["pause", pauseTask, "taskPaused"],
    ["delete", deleteTask, "taskDeleted"],
  ])("cancels on %s what has not started, retries included, and leaves what has", async (_name, stop, reasonCode) => {
    const task = await givenTask(app.owner, { schedule: cron("* 9 * * *") });
    await tick(at("09:00"));
    await tick(at("09:01"));
    await stop(callerOf(app.owner, at("09:01:10")), task);
    await tick(at("09:05"));
    expect(await runsOf(app.owner, task)).toMatchObject([
      { status: "running" },
      { status: "cancelled", reasonCode, nextRetryAt: null },
    ]);
  });

  it("lets Run now work on a paused task, and leaves it paused", async () => {
    const task = await textTask({ enabled: false });
    expect(await runTaskNow(callerOf(app.owner, at("08:10")), task)).toMatchObject({
      status: "claimed",
      trigger: "manual",
    });
    await tick(at("08:10"));
    expect(await history(task)).toEqual(["08:10 succeeded"]);
    expect((await getTask(app.owner, task)).status).toBe("paused");
  });
});

describe("ends", () => {
  it("counts only scheduled runs that started", async () => {
    const task = await textTask({ schedule: { ...cron("0 * * * *"), end: { count: 2 } } });
    await runTaskNow(callerOf(app.owner, at("08:30")), task);
    for (const time of ["08:30", "10:00", "11:00", "12:00"]) await tick(at(time));

    expect(await history(task)).toEqual([
      "08:30 succeeded",
      "09:00 skipped_missed",
      "10:00 succeeded",
      "11:00 succeeded",
    ]);
    expect(await getTask(app.owner, task)).toMatchObject({ status: "completed", nextRunAt: null, startedCount: 2 });
    await expect(resumeTask(app.owner, task)).rejects.toMatchObject({ code: "conflict" });
  });

  it("includes the whole of the last day", async () => {
    const task = await textTask({ schedule: { ...cron("59 23 * * *"), end: { until: "2024-03-04" } } });
    await tick(at("23:59"));
    expect(await history(task)).toEqual(["23:59 succeeded"]);
    expect((await getTask(app.owner, task)).status).toBe("completed");
  });

  it("keeps the count when the time moves, and completes when the limit drops to it", async () => {
    const { id } = await textTask({ schedule: { ...cron("0 * * * *"), end: { count: 5 } } });
    for (const time of ["09:00", "10:00"]) await tick(at(time));
    const limited = (count: number) =>
      updateTask(callerOf(app.owner, at("10:10")), { id, schedule: { ...cron("30 * * * *"), end: { count } } });

    expect(await limited(5)).toMatchObject({ status: "active", startedCount: 2, nextRunAt: iso("10:30") });
    expect(await limited(2)).toMatchObject({ status: "completed", nextRunAt: null });
    expect(await limited(3)).toMatchObject({ status: "active", startedCount: 2 });
  });
});

describe("editing", () => {
  it("moves the next fire only for a change of timing", async () => {
    const task = await textTask({ schedule: every(60) });
    await runTaskNow(callerOf(app.owner, at("08:05")), task);
    await updateTask(callerOf(app.owner, at("08:10")), { ...task, name: "Renamed", prompt: "Other" });
    const withEnd = await updateTask(callerOf(app.owner, at("08:20")), {
      id: task.id,
      schedule: { ...every(60), end: { count: 3 } },
    });
    expect(withEnd).toMatchObject({ name: "Renamed", nextRunAt: iso("09:00") });

    expect((await updateTask(callerOf(app.owner, at("08:30")), { id: task.id, schedule: every(45) })).nextRunAt).toBe(
      iso("09:15"),
    );
  });

  it("fires only the latest of three schedules, across a pause and a delete", async () => {
    const task = await textTask();
    for (const minute of [10, 20, 30])
      await updateTask(callerOf(app.owner, at("08:30")), { id: task.id, schedule: cron(`${minute} 9-12 * * *`) });
    for (const time of ["09:00", "09:10", "09:20", "09:30"]) await tick(at(time));
    await pauseTask(callerOf(app.owner, at("10:00")), task);
    await tick(at("10:30"));
    await resumeTask(callerOf(app.owner, at("11:00")), task);
    await tick(at("11:30"));
    await deleteTask(callerOf(app.owner, at("12:00")), task);
    await tick(at("12:30"));
    expect(await history(task)).toEqual(["09:30 succeeded", "10:30 skipped_missed", "11:30 succeeded"]);
  });

  it("keeps a fire that was already due when the schedule changed", async () => {
    const task = await textTask();
    await updateTask(callerOf(app.owner, at("09:00:01")), { id: task.id, schedule: cron("0 12 * * *") });
    await tick(at("09:00:01"));
    expect(await history(task)).toEqual(["09:00 succeeded"]);
  });

  it("leaves a paused task paused through a new schedule", async () => {
    const task = await textTask({ enabled: false });
    expect(
      (await updateTask(callerOf(app.owner, at("09:01")), { id: task.id, schedule: cron("0 12 * * *") })).status,
    ).toBe("paused");
    await tick(at("12:00"));
    expect(await history(task)).toEqual(["09:00 skipped_missed"]);
  });

  it("lets a completed one-off be renamed, and revived by a new time", async () => {
    const { id } = await textTask({ schedule: { kind: "once", runAt: iso("09:00") } });
    await tick(at("09:00"));
    const completed = await getTask(app.owner, { id });
    expect(await updateTask(callerOf(app.owner, at("10:00")), { ...completed, name: "Done" })).toMatchObject({
      status: "completed",
      name: "Done",
    });

    const revived = await updateTask(callerOf(app.owner, at("10:00")), {
      id,
      schedule: { kind: "once", runAt: iso("11:00") },
    });
    expect(revived).toMatchObject({ status: "active", nextRunAt: iso("11:00") });
  });

  it("lets one of two edits of the same version through, and isn't disturbed by a fire", async () => {
    const { id, version } = await textTask();
    await tick(at("09:00"));
    const edits = await Promise.allSettled(
      ["A", "B"].map((name) => updateTask(callerOf(app.owner, at("09:01")), { id, version, name })),
    );
    expect(edits.map((edit) => (edit.status === "rejected" ? edit.reason.code : "saved")).sort()).toEqual([
      "conflict",
      "saved",
    ]);
  });

  it("changes nothing when one field is refused", async () => {
    const task = await textTask();
    await expect(
      updateTask(app.owner, { id: task.id, name: "New", schedule: cron("0 0 30 2 *") }),
    ).rejects.toMatchObject({ field: "schedule.cron" });
    expect(await getTask(app.owner, task)).toEqual(task);
  });
});

it("gives each workspace its own room for running agents", async () => {
  app.configure({ CARILLON_MAX_RUNNING: "2" });
  for (let n = 0; n < 5; n += 1) await givenTask(app.owner);
  const reminder = await textTask({ schedule: cron("1 9 * * *") });
  const neighbour = await givenOutsider();
  const theirs = await givenTask(neighbour, { schedule: cron("1 9 * * *") });
  await tick(at("09:00"));
  await tick(at("09:01"));

  expect(await db().run.count({ where: { status: "claimed", retryCount: 0 } })).toBe(3);
  expect(await history(reminder)).toEqual(["09:01 succeeded"]);
  expect(await runsOf(neighbour, theirs)).toMatchObject([{ status: "running" }]);
});
