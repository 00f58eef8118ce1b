import { describe, expect, it } from "vitest";
import { callerOf } from "@/access/caller";
import { addTopicMember, removeTopicMember } from "@/features/conversations/server/topic-members";
import { createTopic, updateTopic } from "@/features/conversations/server/topics";
import { changeTasks } from "@/features/tasks/server/bulk";
import { pauseTask, resumeTask, updateTask } from "@/features/tasks/server/change";
import { getTask } from "@/features/tasks/server/read";
import { changeRole } from "@/features/team/server/members";
import { changeWorkdays } from "@/features/workdays/server/workdays";
import { at, cron, givenTask, givenTeammate, restAs, runsOf, setUpApp, tick } from "../../support/app";

const app = setUpApp();

const ONE_OFF = { kind: "once", runAt: "2024-03-04T09:00:00Z" } as const;
const givenPaused = async (schedule: object = ONE_OFF) =>
  pauseTask(callerOf(app.owner, at("08:30")), await givenTask(app.owner, { type: "text", schedule }));
const historyOf = async (task: { id: string }) =>
  (await runsOf(app.owner, task)).map(({ trigger, status }) => `${trigger} ${status}`);

describe("a task whose time passed while it was paused", () => {
  it.each([ONE_OFF, { ...cron("0 9 * * *"), end: { until: "2024-03-04" } }])(
    "stays paused and asks, and runs once when told to: %j",
    async (schedule) => {
      const { id } = await givenPaused(schedule);
      const rest = await restAs(app.owner);
      const asks = { status: 409, body: { field: "runNow", message: expect.stringContaining("choose a new time") } };
      expect(await rest("POST", `/tasks/${id}/resume`)).toMatchObject(asks);
      expect(await rest("PATCH", `/tasks/${id}`, { enabled: true })).toMatchObject(asks);
      const { unchanged } = await changeTasks(app.owner, { action: "resume", ids: [id] });
      expect(unchanged).toEqual([{ id, reason: expect.stringContaining("Run it now") }]);
      expect([(await getTask(app.owner, { id })).status, await historyOf({ id })]).toEqual(["paused", []]);

      expect((await rest("POST", `/tasks/${id}/resume`, { runNow: true })).body.status).toBe("completed");
      expect((await rest("POST", `/tasks/${id}/resume`, { runNow: true })).status).toBe(409);
      await tick(new Date());
      expect(await historyOf({ id })).toEqual(["scheduled skipped_missed", "manual succeeded"]);
    },
  );

  it("fires at the time that is chosen for it", async () => {
    const { id } = await givenPaused();
    const schedule = { kind: "once", runAt: "2024-03-04T12:00:00Z" } as const;
    await updateTask(callerOf(app.owner, at("11:00")), { id, schedule, enabled: true });
    await tick(at("12:00"));
    expect(await historyOf({ id })).toEqual(["scheduled skipped_missed", "scheduled succeeded"]);
  });

  it.each([false, true])("just runs, once, within its grace (runNow: %s)", async (runNow) => {
    const { id } = await givenPaused();
    await resumeTask(callerOf(app.owner, at("09:01")), { id, runNow });
    await tick(at("09:01"));
    expect(await historyOf({ id })).toEqual(["scheduled succeeded"]);
  });
});

describe("the reason for a pause", () => {
  const reasonOf = async (task: { id: string }) => (await getTask(app.owner, task)).statusReason;

  it("goes with each cause in turn, and leaves the task paused", async () => {
    const member = await givenTeammate(app.owner);
    const { userId } = member;
    const { id } = await createTopic(app.owner, { name: "Ops" });
    await addTopicMember(app.owner, { id, userId });
    const task = await givenTask(member, { target: { mode: "new", topicId: id } });

    await removeTopicMember(app.owner, { id, userId });
    expect(await reasonOf(task)).toMatch(/topic/);
    await addTopicMember(app.owner, { id, userId });
    expect(await reasonOf(task)).toBeNull();

    await updateTopic(app.owner, { id, archived: true });
    await changeRole(app.owner, { userId, role: "viewer" });
    expect(await reasonOf(task)).toMatch(/lost the right/);
    await changeRole(app.owner, { userId, role: "member" });
    expect(await reasonOf(task)).toMatch(/topic/);
    await updateTopic(app.owner, { id, archived: false });
    expect(await getTask(app.owner, task)).toMatchObject({ status: "paused", statusReason: null });
  });

  it("goes when the task has a working day again, by the calendar or by its schedule", async () => {
    const fridays = { ...cron("0 9 * * 5"), workdays: "only" as const };
    const [kept, edited] = [
      await givenTask(app.owner, { schedule: fridays }),
      await givenTask(app.owner, { schedule: fridays }),
    ];
    await changeWorkdays(callerOf(app.owner, at("08:00")), { weekend: [5, 6] });
    await updateTask(callerOf(app.owner, at("08:00")), { id: edited.id, schedule: { ...fridays, cron: "0 9 * * 4" } });
    expect([await reasonOf(kept), await reasonOf(edited)]).toEqual([expect.stringContaining("no day"), null]);
    await changeWorkdays(callerOf(app.owner, at("08:00")), { weekend: [6, 0] });
    expect(await reasonOf(kept)).toBeNull();
  });
});

describe("a series that is edited", () => {
  const on = (day: number, time = "09:00") => new Date(`2024-03-${String(day).padStart(2, "0")}T${time}Z`);
  const series = (start: Date, count: number) =>
    ({ kind: "days", startAt: start.toISOString(), everyDays: 1, timezone: "UTC", end: { count } }) as const;
  const daily = (hour: number, count: number) => ({ ...cron(`0 ${hour} * * *`), end: { count } });

  it.each([
    ["finished, with new dates and more runs", series(on(4), 2), series(on(10), 3), 3],
    ["finished, with new dates alone", series(on(4), 2), series(on(10), 2), 2],
    ["finished, with a new time and more runs", daily(9, 2), daily(10, 3), 3],
    ["finished, with only its count raised", daily(9, 2), daily(9, 3), 1],
    ["half done, with new dates", series(on(4), 4), series(on(10), 4), 4],
    ["half done, with a new time", daily(9, 4), daily(10, 4), 2],
    ["half done, with its next run an hour later", series(on(4), 4), series(on(6, "10:00"), 4), 2],
  ])("fires as often as it says when %s", async (_, before, after, left) => {
    const { id } = await givenTask(app.owner, { type: "text", schedule: before });
    for (const day of [4, 5]) await tick(on(day));
    const edited = await updateTask(callerOf(app.owner, on(5, "12:00")), { id, schedule: after });
    expect(edited).toMatchObject({ runsLeft: left, startedCount: after.end.count - left });

    for (let task = edited; task.nextRunAt; task = await getTask(app.owner, { id }))
      await tick(new Date(task.nextRunAt));
    expect(await historyOf({ id })).toEqual(Array(2 + left).fill("scheduled succeeded"));
    expect(await getTask(app.owner, { id })).toMatchObject({ status: "completed", runsLeft: 0 });
  });
});
