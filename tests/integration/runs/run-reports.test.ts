import { beforeEach, describe, expect, it } from "vitest";
import { callerOf } from "@/access/caller";
import { RUN_ORIGINS, RUN_TRIGGERS } from "@/features/runs/origins";
import { exportRuns } from "@/features/runs/server/export";
import { countOutcomes } from "@/features/runs/server/outcomes";
import { listRuns } from "@/features/runs/server/runs";
import { db } from "@/server/database/client";
import { MOST_ROWS_LIVE } from "@/server/kept-sums";
import { at, cron, givenOutsider, givenTask, givenTeammate, restAs, setUpApp, tick } from "../../support/app";
import { fired } from "../../support/fires";
import { eventually } from "../../support/wait";

const app = setUpApp();
beforeEach(async () => {
  app.owner.timezone = "America/New_York";
  await db().user.update({ where: { id: app.owner.userId }, data: { timezone: app.owner.timezone } });
});

function givenRuns(runs: object[], { workspaceId, userId } = app.owner) {
  const usual = { workspaceId, ownerId: userId, origin: "manual", type: "text", status: "succeeded" } as const;
  const times = { scheduledFor: at("09:00"), finishedAt: at("09:00") };
  return db().run.createMany({ data: runs.map((run) => ({ ...usual, ...times, ...run })) });
}

it("counts a crowd exactly, keeps the sums for its workspace alone, and renews them", async () => {
  const { workspaceId, userId } = app.owner;
  const crowd = MOST_ROWS_LIVE + 7;
  await db().$executeRaw`
    INSERT INTO runs (id, workspace_id, owner_id, origin, type, status, scheduled_for, finished_at)
    SELECT gen_random_uuid(), ${workspaceId}::uuid, ${userId}::uuid, 'scheduled', 'text', 'succeeded', due, due
    FROM generate_series(1, ${crowd}::int), (SELECT ${at("09:00")}::timestamptz AS due) one`;
  const countsAt = async (time: string, who = app.owner) =>
    (await countOutcomes(callerOf(who, at(time)), {})).buckets.at(-1).counts;
  expect(await countsAt("12:00")).toEqual({ succeeded: crowd });
  expect(await countsAt("12:00", { ...(await givenOutsider()), timezone: app.owner.timezone })).toEqual({});

  await givenRuns([{ status: "failed" }]);
  expect(await countsAt("12:02")).toEqual({ succeeded: crowd });
  await eventually(async () => expect(await countsAt("12:02")).toEqual({ succeeded: crowd, failed: 1 }));
  await givenRuns([{ status: "failed" }]);
  expect(await countsAt("12:13")).toEqual({ succeeded: crowd, failed: 2 });
});

describe("filters", () => {
  // New York's 10 March 2024 lasted 23 hours.
  const DAY = { from: "2024-03-10", to: "2024-03-10" };
  let taskId: string;
  beforeEach(async () => {
    taskId = (await givenTask(app.owner, { enabled: false })).id;
    await givenRuns([
      { taskName: "eve", scheduledFor: "2024-03-10T04:59:59.999Z" },
      { taskName: "first", scheduledFor: "2024-03-10T05:00:00.000Z", status: "failed" },
      { taskName: "last", scheduledFor: "2024-03-11T03:59:59.999Z", origin: "scheduled", taskId },
      { taskName: "morrow", scheduledFor: "2024-03-11T04:00:00.000Z" },
    ]);
    await givenRuns([{ scheduledFor: "2024-03-10T12:00:00Z" }], await givenOutsider());
  });

  it("selects the same runs for the list, the chart and the export", async () => {
    const api = await restAs(app.owner);
    const cases = [
      [DAY, ["last", "first"]],
      [{ from: " ２０２４/3/10", to: "2024年3月10日" }, ["last", "first"]],
      [{ from: "2024-03-10" }, ["morrow", "last", "first"]],
      [{ to: "2024-03-09" }, ["eve"]],
      [{ from: "2024-03-10T05:00:00.001Z", to: "2024-03-11T04:00:00Z" }, ["morrow", "last"]],
      [{ status: "failed" }, ["first"]],
      [{ trigger: "scheduled" }, ["last"]],
      [{ taskId }, ["last"]],
      [{ taskId: "nonsense" }, []],
    ];
    for (const [filter, names] of cases) {
      const { items } = (await api("GET", `/runs?${new URLSearchParams(filter)}`)).body;
      const { buckets } = await countOutcomes(callerOf(app.owner, new Date("2024-03-12")), filter);
      expect({
        listed: items.map(({ taskName }) => taskName),
        charted: buckets.flatMap(({ counts }) => Object.values(counts)).reduce((a, b) => a + b, 0),
        exported: (await rowsOf(app.owner, filter)).map((row) => row.split('"')[1]),
      }).toEqual({ listed: names, charted: names.length, exported: names });
    }
  });

  it("charts just what it lists, for every trigger and with or without quiet runs", async () => {
    const kinds = RUN_ORIGINS.flatMap((origin) => [true, false].map((quiet) => ({ origin, quiet })));
    await givenRuns(kinds.map((kind) => ({ ...kind, scheduledFor: "2024-03-10T12:00:00Z" })));
    for (const trigger of [undefined, ...RUN_TRIGGERS]) {
      for (const quiet of [undefined, true, false]) {
        const { items } = await listRuns(app.owner, { ...DAY, trigger, quiet, limit: 50 });
        const { buckets } = await countOutcomes(app.owner, { ...DAY, trigger, quiet });
        expect(buckets.flatMap(({ counts }) => Object.values(counts)).reduce((a, b) => a + b)).toBe(items.length);
      }
    }
  });

  it("counts by the viewer's days, and by hours within one", async () => {
    expect(await countOutcomes(app.owner, { from: "2024-03-09", to: "2024-03-11" })).toEqual({
      unit: "day",
      asOf: expect.any(String),
      buckets: [
        { start: "2024-03-09T05:00:00.000Z", counts: { succeeded: 1 } },
        { start: "2024-03-10T05:00:00.000Z", counts: { succeeded: 1, failed: 1 } },
        { start: "2024-03-11T04:00:00.000Z", counts: { succeeded: 1 } },
      ],
    });
    const { buckets } = await countOutcomes(app.owner, DAY);
    expect(buckets.map(({ counts }) => counts)).toEqual([{ failed: 1 }, ...Array(21).fill({}), { succeeded: 1 }]);
  });

  it.each([
    ["from=03/04/2024", /^from: .*ambiguous/],
    ["to=2024-02-30", /^to: .*does not exist/],
    ["from=2024-03-11&to=2024-03-10", /^to: The range ends before it starts/],
    ["trigger=cron", /^trigger: .*scheduled, manual, chat/],
  ])("refuses %s", async (query, message) => {
    const api = await restAs(app.owner);
    expect(await api("GET", `/runs?${query}`)).toMatchObject({
      status: 400,
      body: { message: expect.stringMatching(message) },
    });
  });
});

async function csvOf(actor, filter = {}) {
  let csv = "";
  for await (const text of await exportRuns(actor, filter)) csv += text;
  return csv;
}
const rowsOf = async (actor, filter = {}) => (await csvOf(actor, filter)).split("\r\n").slice(1, -1);

describe("export", () => {
  it("is marked as UTF-8, and in the viewer's language and zone", async () => {
    await givenTask(app.owner, { name: '晨报, "早"', type: "text", prompt: "第一行\n第二行" });
    await tick(at("09:00"));
    const csv = await csvOf({ ...app.owner, locale: "zh", timezone: "Asia/Shanghai" });
    expect(csv).toMatch(/^\uFEFF"任务","状态","触发方式","计划时间（Asia\/Shanghai）"/);
    expect(csv).toContain('\r\n"晨报, ""早""","成功","定时","2024-03-04 17:00:00"');
    expect(csv).toContain(',"第一行\n第二行",');
  });

  it.each(["=", "+", "-", "@", "\t", "\r"])("keeps a cell that starts with %j as text", async (start) => {
    await givenTask(app.owner, { type: "text", prompt: `${start}SUM(A1);=1` });
    await tick(at("09:00"));
    expect(await csvOf(app.owner)).toContain(`,"'${start}SUM(A1);=1",`);
  });

  it("has a run's cached tokens between its input and its output", async () => {
    const usage = { prompt_tokens: 900, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 800 } };
    app.model.script = () => ({ text: "Done", usage });
    await fired(app.owner, await givenTask(app.owner));
    expect(await csvOf(app.owner)).toMatch(/"Input tokens","Cached input tokens","Output tokens".*,900,800,5,/s);
  });

  it("says how a run was made", async () => {
    await fired(app.owner, await givenTask(app.owner, { script: "return 'Hello'" }));
    expect(await csvOf(app.owner)).toMatch(/"Made by"\r\n.*"Script"\r\n$/);
  });

  it("cuts a result that a spreadsheet's cell can't hold", async () => {
    await givenTask(app.owner, { type: "text", prompt: "x".repeat(40_000) });
    await tick(at("09:00"));
    expect(await csvOf(app.owner)).toContain(`,"${"x".repeat(32_000)}…",`);
  });

  it("leaves out a result that the viewer can't see", async () => {
    await givenTask(app.owner, { type: "text", prompt: "Private" });
    await tick(at("09:00"));
    expect(await rowsOf(app.owner)).toEqual([expect.stringContaining("Private")]);
    expect(await rowsOf(await givenTeammate(app.owner, "admin"))).toEqual([expect.not.stringContaining("Private")]);
  });

  it("gives a folded record's range in the viewer's zone", async () => {
    await givenTask(app.owner, { type: "text", schedule: cron("* * * * *") });
    await tick(at("12:00"));
    expect((await rowsOf(app.owner)).at(-1)).toContain("from 2024-03-04 03:01:00 to 2024-03-04 05:19:00");
  });

  it("has each run once across pages, and breaks off for someone who has been removed", async () => {
    await givenRuns(Array(800).fill({}));
    const rows = await rowsOf(app.owner);
    expect([rows.length, new Set(rows).size]).toEqual([800, 800]);

    const teammate = await givenTeammate(app.owner);
    const stream = await exportRuns(teammate, {});
    await db().member.deleteMany({ where: { userId: teammate.userId } });
    await expect(stream.pipeTo(new WritableStream())).rejects.toMatchObject({ code: "not_found" });
  });
});
