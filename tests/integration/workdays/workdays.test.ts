import { describe, expect, it } from "vitest";
import { callerOf } from "@/access/caller";
import { keepUp } from "@/engine/upkeep/upkeep";
import { createFeed, renderFeed } from "@/features/calendar/server/feed";
import { getRange } from "@/features/calendar/server/read";
import { pauseTask, resumeTask, updateTask } from "@/features/tasks/server/change";
import { getTask } from "@/features/tasks/server/read";
import { changeWorkdays, getCalendar } from "@/features/workdays/server/workdays";
import { db } from "@/server/database/client";
import { cron, givenOutsider, givenTask, givenTeammate, restAs, runsOf, setUpApp, tick } from "../../support/app";

const app = setUpApp();

/** In March 2024, whose 4th is a Monday. */
const on = (day: number, time = "08:00") => new Date(`2024-03-${String(day).padStart(2, "0")}T${time}Z`);
const change = (changes: object, now = on(4)) => changeWorkdays(callerOf(app.owner, now), changes);
const onWorkdays = (expression = "0 9 * * *") => ({ ...cron(expression), workdays: "only" as const });
const givenReminder = (schedule = onWorkdays(), now = on(4)) => givenTask(app.owner, { type: "text", schedule }, now);
const nextOf = async (task: { id: string }) => (await getTask(app.owner, task)).nextRunAt;
const historyOf = async (task: { id: string }) =>
  (await runsOf(app.owner, task)).map(({ scheduledFor, status }) => `${scheduledFor.slice(5, 10)} ${status}`);

describe("holiday data", () => {
  const daysOff = async (place: object, month: string) =>
    Object.keys((await change(place, new Date("2027-01-01"))).calendar.days)
      .filter((date) => date.startsWith(month))
      .map((date) => Number(date.slice(8)));

  it("takes every day of a long feast, and neither its eve nor a half day", async () => {
    expect(await daysOff({ country: "TR" }, "2027-03")).toEqual([9, 10, 11]);
    expect(await daysOff({ country: "IS" }, "2027-12")).toEqual([25, 26]);
  });

  it("takes a region's public holidays, and no observances", async () => {
    expect(await daysOff({ country: " de ", region: "by" }, "2027-01")).toEqual([1, 6]);
    expect(await daysOff({ region: "BY/A" }, "2027-08")).toContain(8);
    expect(await daysOff({ region: null }, "2027-02")).toEqual([]);
    expect(await daysOff({}, "2027-01")).toEqual([1]);
  });

  it("follows China's adjusted days in the preview, the calendar, its feed and the engine", async () => {
    const now = new Date("2024-09-30T04:00Z");
    const schedule = { ...onWorkdays("0 9 * * 1-5"), timezone: "Asia/Shanghai" };
    const expected = ["10-08", "10-09", "10-10", "10-11", "10-12", "10-14"];
    const { calendar } = await change({ country: "CN" }, now);
    const task = await givenReminder(schedule, now);

    const rest = await restAs(app.owner);
    const { body } = await rest("POST", "/schedules/preview", { schedule, after: now, count: 6 });
    expect(body.next).toEqual(expected.map((date) => `2024-${date}T01:00:00.000Z`));
    expect(body).toMatchObject({
      skipped: [{ from: "2024-10-01", to: "2024-10-07" }],
      holidaysKnownUntil: calendar.knownUntil,
    });

    const { days, holidaysEndOn } = await getRange(callerOf(app.owner, now), { view: "agenda", date: "2024-10-01" });
    expect(days.filter(({ total }) => total > 0).map(({ date }) => date.slice(5))).toEqual(expected);
    expect([days[0].special, days[11].special.works, holidaysEndOn]).toEqual([
      { works: false, name: { en: "National Day", zh: "国庆节" } },
      true,
      null,
    ]);
    expect((await getRange(callerOf(app.owner, now), { view: "day", date: "2099-01-01" })).holidaysEndOn).toBe(
      calendar.knownUntil,
    );

    const feed = await renderFeed((await createFeed(app.owner)).path.replace(/^.*\/|\.ics$/g, ""), "en", now);
    expect([feed.includes("DTSTART:20241012T01"), feed.includes("DTSTART:20241007T01")]).toEqual([true, false]);

    for (let day = 1; day <= 14; day++) await tick(new Date(Date.UTC(2024, 9, day, 1)));
    expect(await historyOf(task)).toEqual(expected.map((date) => `${date} succeeded`));
  });

  it("has China's notice for 2027, and the statutory days of later years", async () => {
    const { days, knownUntil } = (await change({ country: "CN" }, new Date("2027-01-01"))).calendar;
    const datesIn = (year: string, works: boolean) =>
      Object.keys(days)
        .filter((date) => date.startsWith(year) && days[date].works === works)
        .map((date) => date.slice(5))
        .sort()
        .join(" ");
    expect(datesIn("2027", false)).toBe(
      "01-01 01-02 01-03 02-05 02-06 02-07 02-08 02-09 02-10 02-11 02-12 02-13 04-03 04-04 04-05 " +
        "05-01 05-02 05-03 05-04 05-05 06-09 09-15 10-01 10-02 10-03 10-04 10-05 10-06 10-07",
    );
    expect([datesIn("2027", true), knownUntil]).toEqual(["01-31 02-14 05-08 09-26 10-09", "2027-12-31"]);
    expect(datesIn("2029", false)).toBe(
      "01-01 02-12 02-13 02-14 02-15 04-04 05-01 05-02 06-16 09-22 10-01 10-02 10-03",
    );
  });

  it("refreshes every calendar that an earlier version stored, and moves their tasks' fires", async () => {
    const now = new Date("2027-02-07T12:00Z");
    const settings = { country: "CN", region: null, weekend: [0, 6], daysOff: ["2027-08-13: 上班"], workingDays: [] };
    const dates = { weekend: [0, 6], days: {}, knownUntil: "2026-12-31" };
    const tasks = [];
    for (const owner of [app.owner, await givenOutsider()]) {
      const { workspaceId } = owner;
      await db().workCalendar.create({ data: { workspaceId, settings, dates, edition: "2027 3.39.2 1.5.7" } });
      tasks.push(await givenTask(owner, { schedule: onWorkdays() }, now));
    }
    await keepUp(now);
    expect(tasks[0].nextRunAt).toBe("2027-02-08T09:00:00.000Z");
    const moved = await db().task.findMany();
    expect(moved.map(({ nextRunAt }) => nextRunAt)).toEqual(tasks.map(() => new Date("2027-02-14T09:00Z")));
    expect(await db().inboxItem.count()).toBe(0);
  });

  it("alerts the admins once, 45 days before it ends, and takes the next year's list from them", async () => {
    const [admin] = [await givenTeammate(app.owner, "admin"), await givenTeammate(app.owner)];
    await change({ country: "CN" }, new Date("2027-11-01"));
    const alerted = async (now: string) => {
      await keepUp(new Date(now));
      return (await db().inboxItem.findMany()).map(({ userId }) => userId).sort();
    };
    expect(await alerted("2027-11-15")).toEqual([]);
    for (const now of ["2027-11-16", "2027-11-17"])
      expect(await alerted(now)).toEqual([app.owner.userId, admin.userId].sort());

    const now = new Date("2027-11-18");
    const task = await givenReminder(onWorkdays("0 9 3-9 5 *"), now);
    const years = { 2028: "劳动节：5月1日至5日放假调休，共5天。5月6日（周六）上班。" };
    expect(await change({ years }, now)).toMatchObject({ moved: 1, calendar: { knownUntil: "2028-12-31" } });
    expect(await nextOf(task)).toBe("2028-05-06T09:00:00.000Z");
    expect(await alerted("2028-01-01")).toHaveLength(2);
    expect(await alerted("2028-11-16")).toHaveLength(4);
    expect(await change({ years: { 2028: null } }, now)).toMatchObject({ calendar: { knownUntil: "2027-12-31" } });
  });

  it("is worked out again in a new year", async () => {
    expect((await change({ country: "DE" })).calendar.knownUntil).toBe("2029-12-31");
    for (const now of ["2024-12-31", "2025-01-01"]) await keepUp(new Date(now));
    expect(await getCalendar(app.owner)).toMatchObject({
      knownUntil: "2030-12-31",
      days: { "2030-10-03": { works: false } },
    });
  });
});

describe("a change of the calendar", () => {
  it("moves the tasks that use it, and no others", async () => {
    const [follower, plain] = [await givenReminder(), await givenReminder(cron("0 9 * * *"))];
    const outsider = await givenOutsider();
    const foreign = await givenTask(outsider, { schedule: onWorkdays() });
    expect(await change({ daysOff: "4-6 March 2024" })).toMatchObject({ moved: 1, paused: 0 });
    expect([await nextOf(follower), await nextOf(plain)]).toEqual([on(7, "09:00").toISOString(), plain.nextRunAt]);
    expect((await getTask(outsider, foreign)).nextRunAt).toBe(foreign.nextRunAt);
    expect(await nextOf(await givenReminder())).toBe(on(7, "09:00").toISOString());
    expect((await updateTask(callerOf(app.owner, on(4)), { id: plain.id, schedule: onWorkdays() })).nextRunAt).toBe(
      on(7, "09:00").toISOString(),
    );
  });

  it("invents no missed fire on a past day that becomes a working day, and loses none that was due", async () => {
    await change({ daysOff: "2024-03-05" });
    const [active, paused] = [await givenReminder(), await givenReminder()];
    await pauseTask(callerOf(app.owner, on(4)), paused);
    await change({ daysOff: "" }, on(6, "09:01"));
    await resumeTask(callerOf(app.owner, on(6, "09:02")), paused);
    await tick(on(6, "09:02"));
    expect(await historyOf(active)).toEqual(["03-04 skipped_missed", "03-06 succeeded"]);
    expect(await historyOf(paused)).toEqual(["03-04 skipped_missed", "03-06 skipped_missed"]);
    expect(await nextOf(active)).toBe(on(7, "09:00").toISOString());
  });

  it("leaves behind a fire that came while the change was being worked out", async () => {
    const task = await givenReminder();
    const readings = [on(4, "08:59")];
    await changeWorkdays({ ...app.owner, clock: () => readings.shift() ?? on(4, "09:01") }, { daysOff: "2024-03-05" });
    expect(await nextOf(task)).toBe(on(6, "09:00").toISOString());
    await tick(on(4, "09:01"));
    expect(await historyOf(task)).toEqual(["03-04 succeeded"]);
  });

  it("leaves days off out of an outage's missed fires", async () => {
    await change({ daysOff: "2024-03-05 to 2024-03-07" });
    const task = await givenReminder();
    await tick(on(11, "09:00"));
    expect(await historyOf(task)).toEqual(["03-04 skipped_missed", "03-08 skipped_missed", "03-11 succeeded"]);
  });

  it("pauses a task that it leaves no day, and tells its owner", async () => {
    const task = await givenReminder(onWorkdays("0 9 * * 5"));
    expect(await change({ weekend: [5, 6] })).toMatchObject({ moved: 0, paused: 1 });
    expect(await getTask(app.owner, task)).toMatchObject({
      status: "paused",
      statusReason: expect.stringContaining("no day to fire on"),
    });
    expect(await db().inboxItem.count({ where: { kind: "alert", userId: app.owner.userId } })).toBe(1);
    await expect(resumeTask(callerOf(app.owner, on(5)), task)).rejects.toMatchObject({ field: "schedule.workdays" });
    await expect(givenReminder(onWorkdays("0 9 * * 5"))).rejects.toMatchObject({ field: "schedule.workdays" });

    await change({ weekend: [6, 7] }, on(9));
    expect((await resumeTask(callerOf(app.owner, on(9)), task)).nextRunAt).toBe(on(15, "09:00").toISOString());
    expect(await historyOf(task)).toEqual([]);
  });

  it("goes by REST, is audited once, and names the field that it refuses", async () => {
    const rest = await restAs(app.owner);
    const { body } = await rest("PATCH", "/workdays", {
      daysOff: ["2027年10月1日至7日 休假"],
      workingDays: "9 Oct 2027",
      years: { 2028: "1 May\n6 May working day" },
    });
    expect(body).toMatchObject({
      daysOff: ["2027-10-01 ~ 2027-10-07: 休假"],
      workingDays: ["2027-10-09"],
      years: { 2028: ["2028-05-01", "2028-05-06: working day"] },
      weekend: [0, 6],
    });
    expect((await rest("PATCH", "/workdays", body)).status).toBe(200);

    const refused = {
      country: "XX",
      region: "BY",
      weekend: [1, 2, 3, 4, 5, 6, 7],
      daysOff: "soon",
      workingDays: "2027-10-02",
    };
    for (const [field, value] of Object.entries(refused)) {
      expect(await rest("PATCH", "/workdays", { [field]: value })).toMatchObject({ status: 400, body: { field } });
    }
    expect(body).toMatchObject((await rest("GET", "/workdays")).body);
    expect(await db().auditEvent.count({ where: { action: "workspace.workdaysChanged" } })).toBe(1);
  });
});
