import { describe, expect, it } from "vitest";
import { callerOf } from "@/access/caller";
import { handleCalendarFeed } from "@/api/calendar-feed";
import { claimDue } from "@/engine/schedule/claim";
import { CAPACITIES, VIEWS } from "@/features/calendar/rules";
import { createFeed, getFeed, renderFeed, revokeFeed } from "@/features/calendar/server/feed";
import { MAX_TASKS } from "@/features/calendar/server/groups";
import { getRange, listDay } from "@/features/calendar/server/read";
import { SAMPLE_SIZE } from "@/features/calendar/server/recorded";
import { deleteTask, pauseTask, runTaskNow } from "@/features/tasks/server/change";
import { db } from "@/server/database/client";
import { at, cron, givenOutsider, givenTask, givenTeammate, setUpApp, tick } from "../../support/app";
import { COPY_TASK, RECORD_MINUTELY_RUNS } from "../../support/crowd";

const app = setUpApp();
const MONDAY = "2024-03-04";
const every = (everySeconds, rest = {}) => ({ kind: "interval", everySeconds, ...rest });
const textTask = (fields = {}) => givenTask(app.owner, { type: "text", ...fields });

const brief = ({ task, first, count, status }) => `${task.name} ${first.slice(5, 16)} ×${count} ${status ?? "due"}`;

async function shown(view, date, now, actor = app.owner) {
  return (await getRange(callerOf(actor, now), { view, date })).days.flatMap(({ entries }) => entries.map(brief));
}

const copyTask = (task, copies) => db().$executeRawUnsafe(COPY_TASK, task.id, copies);
const recordRuns = (from, to) => db().$executeRawUnsafe(RECORD_MINUTELY_RUNS, from.toISOString(), to.toISOString());

describe("the calendar", () => {
  it("shows runs by status and then the fires to come, to a viewer too and to no outsider", async () => {
    const task = await textTask({ schedule: cron("0 9,15 * * *") });
    await tick(at("09:00"));
    await runTaskNow(callerOf(app.owner, at("10:00")), task);

    const day = ["Digest 03-04T09:00 ×1 succeeded", "Digest 03-04T10:00 ×1 claimed", "Digest 03-04T15:00 ×1 due"];
    expect(await shown("day", MONDAY, at("11:00"), await givenTeammate(app.owner, "viewer"))).toEqual(day);
    expect(await shown("day", MONDAY, at("11:00"), await givenOutsider())).toEqual([]);
  });

  it("keeps a paused task's runs but not its fires, and nothing of a deleted task", async () => {
    const [paused, deleted] = [await textTask({ name: "Paused" }), await textTask()];
    await tick(at("09:00"));
    await pauseTask(callerOf(app.owner, at("10:00")), paused);
    await deleteTask(callerOf(app.owner, at("10:00")), deleted);
    expect(await shown("week", MONDAY, at("11:00"))).toEqual(["Paused 03-04T09:00 ×1 succeeded"]);
  });

  it("counts an interval from its anchor, and stops at an end date or count", async () => {
    await textTask({ name: "Dated", schedule: every(25 * 3600, { end: { until: "2024-03-06" } }) });
    await textTask({ name: "Thrice", schedule: { ...cron("30 8 * * *"), end: { count: 3 } } });
    const ahead = ["Thrice 03-05T08:30", "Dated 03-05T09:00", "Thrice 03-06T08:30", "Dated 03-06T10:00"];
    const due = async () => (await shown("week", MONDAY, at("08:31"))).filter((text) => text.endsWith("due"));

    await claimDue(at("08:30"));
    expect(await due()).toEqual(ahead.map((text) => `${text} ×1 due`));
    await tick(at("08:30"));
    expect(await due()).toEqual(ahead.map((text) => `${text} ×1 due`));
    expect(await shown("day", "2024-03-07", at("08:31"))).toEqual([]);
  });

  it("cuts days in the viewer's zone, where one has 23 hours", async () => {
    await textTask({ schedule: cron("*/30 * * * *") });
    const inNewYork = { ...app.owner, timezone: "America/New_York" };
    expect((await shown("agenda", "2024-03-09", at("08:00"), inNewYork)).slice(0, 3)).toEqual([
      "Digest 03-09T05:00 ×48 due",
      "Digest 03-10T05:00 ×46 due",
      "Digest 03-11T04:00 ×48 due",
    ]);
  });

  it("keeps a one-off in sight on a full day", async () => {
    await copyTask(await textTask(), 10);
    await textTask({ name: "Launch", schedule: { kind: "once", runAt: at("17:00").toISOString() } });
    expect(await shown("month", MONDAY, at("08:00"))).toContain("Launch 03-04T17:00 ×1 due");
  });

  it("marks a fold as failed for one failure, and puts it first", async () => {
    await textTask({ name: "Rare", schedule: cron("0 12 * * *") });
    await textTask({ name: "Check", schedule: every(60) });
    await recordRuns(at("08:01"), at("08:48"));
    await db().run.updateMany({ where: { scheduledFor: at("08:20") }, data: { status: "failed" } });

    const [{ entries }] = (await getRange(callerOf(app.owner, at("08:48")), { view: "day", date: MONDAY })).days;
    expect(entries).toMatchObject([
      { count: 48, status: "failed", failures: 1, isMixed: true, last: at("08:48").toISOString() },
      { task: { name: "Rare" } },
      { count: 911, status: null },
    ]);
  });
});

describe("a crowd", () => {
  it("of 1,000 minutely tasks gets a bounded answer with true counts, and hides no rare task", async () => {
    await textTask({ name: "Rare", schedule: cron("0 9 * * *") });
    await tick(at("09:00"));
    await copyTask(await textTask({ schedule: every(60) }), 999);
    const minutes = SAMPLE_SIZE / 1000 + 1;
    await recordRuns(at("10:01"), at(`10:${minutes}`));

    for (const view of VIEWS) {
      const { days, isPartial } = await getRange(callerOf(app.owner, at("23:59")), { view, date: MONDAY });
      const today = days.find(({ date }) => date === MONDAY);
      expect(isPartial).toBe(false);
      expect(today.total).toBe(1001);
      expect(today.entries.map(({ count }) => count)).toEqual([1, ...Array(CAPACITIES[view].folds).fill(minutes)]);
      for (const { entries, total } of days.filter(({ date }) => date > MONDAY)) {
        expect(total).toBe(1001);
        expect(entries.map(({ count }) => count)).toEqual([1, ...Array(CAPACITIES[view].folds).fill(1440)]);
      }
    }
  });

  it("can be paged through, one day at a time", async () => {
    await copyTask(await textTask(), 119);
    const pages = [];
    let cursor = null;
    do {
      const page = await listDay(callerOf(app.owner, at("08:00")), { view: "month", date: MONDAY, cursor });
      pages.push(page.items.map(({ id }) => id));
      cursor = page.nextCursor;
    } while (cursor);
    expect(pages.map(({ length }) => length)).toEqual([50, 50, 20]);
    expect(new Set(pages.flat()).size).toBe(120);
    await expect(listDay(app.owner, { view: "day", date: MONDAY, cursor: "-1" })).rejects.toMatchObject({
      field: "cursor",
    });
  });

  it("that is too large to count says so, for fires and for runs", async () => {
    await copyTask(await textTask({ schedule: every(60) }), MAX_TASKS);
    await recordRuns(at("08:01"), at("08:01"));
    const partial = { isPartial: true, days: [{ total: MAX_TASKS }] };
    expect(await getRange(callerOf(app.owner, at("08:01")), { view: "day", date: "2024-03-05" })).toMatchObject(
      partial,
    );
    expect(await getRange(callerOf(app.owner, new Date("2024-04-01")), { view: "day", date: MONDAY })).toMatchObject(
      partial,
    );
  });

  it("won't follow a count of runs through centuries", async () => {
    await textTask({ schedule: { ...cron("0 9 * * *"), end: { count: 1_000_000 } } });
    const range = await getRange(callerOf(app.owner, at("08:00")), { view: "day", date: "2999-01-01" });
    expect(range).toMatchObject({ isPartial: true, days: [{ total: 0 }] });
  });
});

describe("the feed", () => {
  const tokenOf = ({ path }) => path.split("/").at(-1);
  const statusOf = async (feed) => {
    const params = Promise.resolve({ token: tokenOf(feed) });
    return (await handleCalendarFeed(new Request(`http://carillon.test${feed.path}`), { params })).status;
  };
  async function linesAt(now) {
    const feed = await renderFeed(tokenOf(await createFeed(app.owner)).replace(".ics", ""), "en", now);
    return feed.replaceAll("\r\n ", "").split("\r\n");
  }
  const starting = (lines, name) => lines.filter((line) => line.startsWith(name));

  it("is not found once replaced or revoked, or once its member has left", async () => {
    const member = await givenTeammate(app.owner, "viewer");
    const [replaced, feed, owners] = [await createFeed(member), await createFeed(member), await createFeed(app.owner)];
    expect([await statusOf(replaced), await statusOf(feed), await statusOf(owners)]).toEqual([404, 200, 200]);
    expect(JSON.stringify(await db().member.findMany())).not.toContain(tokenOf(feed).slice(0, 20));

    await revokeFeed(app.owner);
    expect([await getFeed(app.owner), await getFeed(member)]).toEqual([{ isOn: false }, { isOn: true }]);
    await db().member.deleteMany({ where: { userId: member.userId } });
    expect([await statusOf(feed), await statusOf(owners)]).toEqual([404, 404]);
  });

  it("keeps a fire's UID when it runs, and holds neither prompts nor other workspaces", async () => {
    await textTask({ prompt: "Private words", schedule: { kind: "once", runAt: at("09:00").toISOString() } });
    await givenTask(await givenOutsider(), { name: "Foreign" });
    const before = await linesAt(at("08:30"));
    await tick(at("09:00"));
    const after = await linesAt(at("09:30"));

    expect(starting(after, "UID")).toEqual(starting(before, "UID"));
    expect(starting(after, "DTSTART")).toEqual(["DTSTART:20240304T090000Z"]);
    expect(starting(after, "SUMMARY")).toEqual(["SUMMARY:Digest (Succeeded)"]);
    expect(after.join()).not.toContain("Private");
  });

  it("keeps names as text", async () => {
    const name = "a;b,c\r\nBEGIN:VEVENT";
    await db().workspace.updateMany({ data: { name } });
    await textTask({ name, schedule: { kind: "once", runAt: at("09:00").toISOString() } });
    const lines = await linesAt(at("08:30"));
    expect(starting(lines, "BEGIN:VEVENT")).toHaveLength(1);
    expect(starting(lines, "SUMMARY")).toEqual([String.raw`SUMMARY:a\;b\,c BEGIN:VEVENT`]);
  });

  it("folds a crowd into a few whole-day events", async () => {
    await copyTask(await textTask({ schedule: every(60) }), 999);
    const lines = await linesAt(at("08:00"));
    expect(new Set(starting(lines, "UID")).size).toBe(35 * 11);
    expect(starting(lines, "DTSTART")[0]).toBe("DTSTART;VALUE=DATE:20240304");
    expect([...new Set(starting(lines, "SUMMARY"))]).toEqual([
      "SUMMARY:Digest ×959",
      "SUMMARY:+990 more in Carillon",
      String.raw`SUMMARY:Digest ×1\,440`,
    ]);
  });
});
