import { describe, expect, it } from "vitest";
import { standardCron } from "@/features/import/cron";
import { choosePaths } from "@/features/import/files";
import { readFolder } from "@/features/import/folder";
import { heartbeatOf, sourceHeartbeatSchema } from "@/features/import/heartbeat";
import { jobSchema } from "@/features/import/job";
import { stateOf } from "@/features/import/job-spec";
import { readFolderAside } from "@/features/import/server/in-thread";
import { taskFieldsOf } from "@/features/import/task-fields";
import { timingOf } from "@/features/import/timing";
import { nextFires } from "@/features/schedules/rules";
import { decodeFile } from "@/lib/decode-file";
import recorded from "../../cases/qwenpaw-fires.json";
import { job, jobsFile } from "../../support/qwenpaw";

const now = new Date(recorded.after);
const timing = (schedule: object, origin = "imported") =>
  timingOf(jobSchema.parse(job("1", { schedule })).schedule, origin, now);
const keysOf = ({ notes }) => notes.map(({ key }) => key);
const NEW_YORK = { timezone: "America/New_York" };

describe("a schedule", () => {
  it.each(recorded.cases)("fires as it did in QwenPaw: $schedule", ({ schedule, fires }) => {
    const ours = nextFires(timing(schedule).schedule, { after: now, anchor: now, count: 4 });
    expect(ours).toEqual(fires.map((fire) => new Date(fire)));
  });

  it.each([
    ["0 9 * * 1-5", "0 9 * * mon-fri", []],
    ["０　９ * * 1, 3", "0 9 * * mon,wed", []],
    ["0 9 * * 0-4", "0 9 * * sun-thu", []],
    ["0 9 * * 5L", "0 9 * * 5L", []],
    ["@Daily", "@daily", []],
    ["0 9 * * */2", "0 9 * * mon,wed,fri,sun", ["oddCron"]],
    ["0 9 * * 1-5/2", "0 9 * * mon-fri", ["oddCron"]],
  ])("saves %s as %s", (written, cron, notes) => {
    expect([standardCron(written).cron, keysOf(standardCron(written))]).toEqual([cron, notes]);
  });

  it.each([
    ["30 1 * * *", ["clockChange"]],
    ["0 */2 * * *", ["clockChange"]],
    ["30 1 * * mon", []],
    ["30 2 * * *", []],
    ["*/30 * * * *", []],
  ])("says whether a clock change treats %s otherwise here", (cron, notes) => {
    expect(keysOf(timing({ cron, ...NEW_YORK }))).toEqual(notes);
  });

  it("notes an end that QwenPaw ignored", () => {
    const once = { type: "once", run_at: "2027-05-06", repeat_count: 3 };
    expect(keysOf(timing({ ...once, repeat_every_days: 1 }))).toEqual(["endIgnored"]);
    expect(keysOf(timing({ ...once, repeat_end_type: "count" }))).toEqual(["endIgnored"]);
  });

  it("moves an imported series to UTC only if it spans a clock change, and never a new one", () => {
    const series = (repeat_count: number, origin?: string) =>
      timing(
        {
          type: "once",
          run_at: "2027-11-01 09:00",
          repeat_every_days: 1,
          repeat_end_type: "count",
          repeat_count,
          ...NEW_YORK,
        },
        origin,
      );
    expect(series(5)).toMatchObject({
      schedule: { ...NEW_YORK, end: { until: "2027-11-05T13:00:00.000Z" } },
      notes: [],
    });
    expect(series(14)).toMatchObject({ schedule: { timezone: "UTC" }, notes: [{ key: "seriesInUtc" }] });
    expect(series(14, "new")).toMatchObject({ schedule: { ...NEW_YORK, end: { count: 14 } }, notes: [] });
  });

  it.each([
    ["2027-03-12T09:00:00", 3, ["seriesInUtc", "lostFire"]],
    ["2027-03-12T09:00:00-05:00", 4, ["seriesInUtc"]],
    ["2027-11-05T09:00:00", 4, ["seriesInUtc"]],
  ])("fires a daily series of 4 from %s %d times, with the notes %j", (run_at, fires, notes) => {
    const series = timing({
      type: "once",
      run_at,
      repeat_every_days: 1,
      repeat_end_type: "count",
      repeat_count: 4,
      ...NEW_YORK,
    });
    expect(nextFires(series.schedule, { after: now, anchor: now, count: 9 })).toHaveLength(fires);
    expect(keysOf(series)).toEqual(notes);
  });

  it.each([
    [{ cron: "0 0 9 * * *" }, "schedule.cron"],
    [{ cron: "0 9 31 2 *" }, "schedule.cron"],
    [{}, "schedule.cron"],
    [{ cron: "0 9 * * *", timezone: "CST" }, "schedule.timezone"],
    [{ type: "once" }, "schedule.run_at"],
    [{ type: "once", run_at: "05/06/2027 09:00" }, "schedule.run_at"],
    [{ type: "once", run_at: "2027-05-06", repeat_every_days: 1, repeat_end_type: "count" }, "schedule.repeat_count"],
    [
      {
        type: "once",
        run_at: "2027-05-06",
        repeat_every_days: 1,
        repeat_end_type: "until",
        repeat_until: "2027-05-01",
      },
      "schedule.repeat_until",
    ],
  ])("refuses %j at %s", (schedule, field) => {
    expect(() => timing(schedule)).toThrow(expect.objectContaining({ field }));
  });
});

describe("a job", () => {
  const fieldsOf = (changes: object) => taskFieldsOf(jobSchema.parse(job("1", changes)));

  it("reads the same with quoted numbers, other letter case and nulls", () => {
    const loose = {
      enabled: "True",
      task_type: " Ａgent",
      text: null,
      runtime: { timeout_seconds: "120", misfire_grace_seconds: "60" },
      meta: null,
    };
    expect(fieldsOf(loose)).toEqual(fieldsOf({}));
    expect(fieldsOf({ enabled: 0 }).fields.enabled).toBe(false);
  });

  it("has ten minutes of grace unless it says, and is silent only as an agent's", () => {
    expect(fieldsOf({ runtime: {} }).fields.graceSeconds).toBe(600);
    expect(() => fieldsOf({ task_type: "text", text: "Hi", dispatch: { silent: true } })).toThrow("dispatch.silent");
  });

  it("keeps only a text job on cron out of the inbox", () => {
    const text = { task_type: "text", text: "Hello" };
    const once = { schedule: { type: "once" } };
    const saves = [{}, text, { ...text, ...once }, { ...text, save_result_to_inbox: true }].map(fieldsOf);
    expect(saves.map(({ fields }) => fields.saveToInbox)).toEqual([true, false, true, true]);
  });

  it("takes the text of any form of request, and says what it drops", () => {
    const image = { type: "image", image_url: "a.png" };
    const input = [{ content: "One" }, { content: [{ type: "text", text: "Two" }, image] }];
    expect(fieldsOf({ request: { input } })).toMatchObject({
      fields: { prompt: "One\n\nTwo" },
      notes: [{ key: "attachments" }],
    });
    expect(fieldsOf({ request: { input: "Plain" } })).toMatchObject({ fields: { prompt: "Plain" }, notes: [] });
    expect(() => fieldsOf({ request: { input: [{ content: [image] }] } })).toThrow("request.input");
  });

  it("is in error while its last result is undelivered, and keeps that run's time during the next", () => {
    const ended = { status: "succeeded", finishedAt: "then", deliveries: [{ status: "failed", reason: "Refused" }] };
    expect(stateOf(null, [ended])).toMatchObject({ last_status: "error", last_error: "Refused" });
    expect(stateOf(null, [{ status: "claimed" }, ended])).toMatchObject({
      last_status: "running",
      last_run_at: "then",
    });
  });
});

describe("a heartbeat", () => {
  const convert = (heartbeat: object, checklist = "- Mail", there = "UTC") =>
    heartbeatOf(sourceHeartbeatSchema.parse({ heartbeat, checklist }), { there, here: "UTC" }, now);

  it("has QwenPaw's defaults, and none of its starter file's header", () => {
    expect(convert({ activeHours: {} }, "---\r\nsummary: Starter\r\n---\r\n\r\n# Tasks\r\n")).toMatchObject({
      enabled: false,
      settings: { every: "6h", target: "main", activeHours: { start: "08:00", end: "22:00" }, checklist: "# Tasks\n" },
    });
  });

  it("names each way in which it would beat at other times", () => {
    expect(keysOf(convert({ every: "0 9 * * MON-fri" }))).toEqual([]);
    expect(keysOf(convert({ every: "0 9 * * mon,wed" }))).toEqual(["everyAsWritten"]);
    expect(keysOf(convert({ every: "1d" }))).toEqual(["everyAsWritten"]);
    expect(keysOf(convert({ every: "0 9 * * 1" }, "", "Asia/Shanghai"))).toEqual(["otherZone"]);
    expect(keysOf(convert({ every: "1h" }, "", "Asia/Shanghai"))).toEqual([]);
    expect(() => convert({ every: "0 9 13 * 5" })).toThrow("bothDays");
  });
});

describe("a folder", () => {
  const read = (files: Record<string, string>) =>
    readFolder(Object.entries(files).map(([path, text]) => ({ path, text })));
  const jobs = [job("1")];

  it("is read and refused alike in another thread, if it is large", async () => {
    const text = `// ${"mine ".repeat(20_000)}\n${jobsFile(...jobs)}`;
    expect(await readFolderAside([{ path: "jobs.json", text }])).toEqual(read({ "jobs.json": text }));
    const refused = readFolderAside([{ path: "jobs.json", text: text.replace("\n", "\n?") }]);
    await expect(refused).rejects.toMatchObject({ name: "AppError", values: { path: "jobs.json", line: 2 } });
  });

  it.each([
    ["a byte order mark and CRLF", `\uFEFF${jobsFile(...jobs).replaceAll("\n", "\r\n")}`],
    ["a comment and a trailing comma", `// mine\n{"jobs": [${JSON.stringify(jobs[0])},]}`],
    ["a bare list", JSON.stringify(jobs)],
    ["one job", JSON.stringify(jobs[0])],
    ["a job with its state", JSON.stringify({ spec: jobs[0], state: {} })],
  ])("finds the jobs in a renamed file with %s", (_, text) => {
    expect(read({ "jobs (1).json": text }).agents).toMatchObject([{ name: "default", jobs }]);
  });

  it.each([
    [{ id: "a", name: "Brief", schedule: { kind: "cron", expr: "0 7 * * *" }, payload: { kind: "agentTurn" } }],
    [{ id: "a", name: "Brief", schedule: { kind: "once", run_at: "2030-01-01" }, prompt: "Brief me" }],
    [{ name: "Backup", schedule: "0 2 * * *", command: "backup" }],
  ])("refuses another product's file whole: %j", (theirs) => {
    expect(() => read({ "jobs.json": jobsFile(theirs, theirs) })).toThrow("notQwenpaws");
  });

  it("decodes UTF-16, and won't guess at another encoding", () => {
    expect(decodeFile(Buffer.from("\uFEFF你好", "utf16le"))).toBe("你好");
    expect(decodeFile(Buffer.from([0xc4, 0xe3, 0xba, 0xc3]))).toBeNull();
  });

  it("gives an old install's files to the default agent, unless it has newer ones", () => {
    const old = { "jobs.json": jobsFile(job("old")), "heartbeat.md": "Old" };
    expect(read(old).agents).toMatchObject([{ name: "default", jobs: [{ id: "old" }], checklist: "Old" }]);
    expect(read({ ...old, "workspaces/default/jobs.json": jobsFile(...jobs) })).toMatchObject({
      agents: [{ jobs }],
      leftBehind: [{ key: "olderJobs" }],
    });
  });

  it("knows which agents QwenPaw ran, and which are missing", () => {
    const profiles = { on: {}, off: { enabled: false }, away: {} };
    const names = ["on", "off", "removed", "QwenPaw_QA_Agent_0.2"];
    const files = Object.fromEntries(names.map((name) => [`workspaces/${name}/jobs.json`, jobsFile()]));
    const { agents, leftBehind } = read({ ...files, "config.json": JSON.stringify({ agents: { profiles } }) });
    expect(Object.fromEntries(agents.map(({ name, wasOn }) => [name, wasOn]))).toEqual({
      default: true,
      on: true,
      off: false,
      removed: false,
    });
    expect(leftBehind).toEqual([{ key: "elsewhere", values: { names: "away" } }]);
  });

  it("sends the text of no other file", () => {
    const paths = ["jobs.json", "envs.json", "sessions/a.json", "sessions/b.json", "workspaces/a/x/jobs.json"];
    expect(choosePaths(paths)).toEqual([
      { path: "jobs.json", isRead: true },
      { path: "sessions/b.json", isRead: false },
    ]);
  });
});
