import { describe, expect, it, onTestFinished } from "vitest";
import { callerOf } from "@/access/caller";
import { claimDue } from "@/engine/schedule/claim";
import { keepUp } from "@/engine/upkeep/upkeep";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { deleteConversation } from "@/features/conversations/server/delete-conversation";
import { listInbox } from "@/features/inbox/server/inbox";
import { prune } from "@/features/runs/server/retention/prune";
import { deleteTask, pauseTask, resumeTask, runTaskNow, takeOverTask } from "@/features/tasks/server/change";
import { getTask } from "@/features/tasks/server/read";
import { removeMember } from "@/features/team/server/members";
import { db } from "@/server/database/client";
import { at, cron, finish, givenTask, givenTeammate, restAs, runsOf, setUpApp, tick } from "../../support/app";
import { serveOnLoopback } from "../../support/net";
import { call } from "../../support/scripts";
import { eventually } from "../../support/wait";

const app = setUpApp({ CARILLON_ALLOWED_HOSTS: "127.0.0.1" });

const REPLIES = {
  ok: "Done",
  key: { status: 401 },
  unknown: { status: 404, error: { code: "model_not_found", message: "No such model" } },
  empty: "",
  gaveUp: call("report_failure", { reason: "The *site* is down" }),
};
const minute = (index: number) => new Date(+at("09:00") + index * 60_000);
const minutely = (fields = {}, owner = app.owner) =>
  givenTask(owner, { schedule: cron("* * * * *"), saveToInbox: false, ...fields }, at("08:59:30"));
const daily = (fields = {}, owner = app.owner) => givenTask(owner, { type: "text", saveToInbox: false, ...fields });

/** Oldest first. */
const alerts = async (actor = app.owner) => (await listInbox(actor, { kind: "alert", limit: 1000 })).items.reverse();
const codes = async (actor = app.owner) => (await alerts(actor)).map(({ reasonCode }) => reasonCode);

async function runAll(now: Date) {
  await tick(now);
  for (const { id } of await db().run.findMany({ where: { status: "running" } })) await finish(id, () => now);
}

/** One fire a minute from `first` on, each with the named reply. */
async function fire(replies: string, { first = 0, sweep = true } = {}) {
  for (const [index, reply] of replies.split(" ").entries()) {
    app.model.script = () => REPLIES[reply];
    await runAll(minute(first + index));
    if (sweep) await keepUp(minute(first + index));
  }
}

describe("failures", () => {
  it("names an unknown model in one alert, with its task and run, to the owner alone", async () => {
    const admin = await givenTeammate(app.owner, "admin");
    const task = await minutely();
    await fire("unknown unknown unknown");
    const [run] = await runsOf(app.owner, task);

    const api = await restAs(app.owner);
    expect((await api("GET", `/inbox?taskId=${task.id}`)).body.items).toMatchObject([
      { kind: "alert", taskId: task.id, taskName: "Digest", runId: run.id, reason: `A run failed. ${run.reason}` },
    ]);
    expect(run.reason).toContain(app.model.env.CARILLON_MODEL);
    expect(await alerts(admin)).toEqual([]);
  });

  it.each([true, false])("tells of each incident and recovery in order (a sweep after each run: %s)", async (sweep) => {
    const task = await minutely();
    await fire("ok empty key ok ok gaveUp", { sweep });
    await Promise.all([1, 2, 3].map(() => keepUp(minute(5))));

    const runs = await runsOf(app.owner, task);
    expect(await alerts()).toMatchObject([
      { reasonCode: "alertFailed", runId: runs[1].id },
      { reasonCode: "recovered", runId: runs[3].id },
      { reasonCode: "alertFailed", runId: runs[5].id, reason: expect.stringContaining("The *site* is down") },
    ]);
  });

  it("loses nothing when a sweep breaks off", async () => {
    await minutely();
    await db().$executeRaw`ALTER TABLE inbox_items ADD CONSTRAINT broken CHECK (false)`;
    await fire("key");
    await db().$executeRaw`ALTER TABLE inbox_items DROP CONSTRAINT broken`;
    expect(await codes()).toEqual([]);
    await keepUp(minute(0));
    expect(await codes()).toEqual(["alertFailed"]);
  });

  it("says nothing of chat, or of a task that has since been deleted", async () => {
    const task = await minutely();
    await sendMessage(callerOf(app.owner, minute(0)), {
      id: (await createConversation(app.owner, {})).id,
      text: "Hello",
    });
    await fire("key", { sweep: false });
    await deleteTask(app.owner, task);
    await keepUp(minute(0));
    expect(await db().run.count({ where: { status: "failed" } })).toBe(2);
    expect(await codes()).toEqual([]);
  });

  it("tells whoever takes a failing task over", async () => {
    const admin = await givenTeammate(app.owner, "admin");
    const task = await minutely();
    await fire("key");
    await takeOverTask(callerOf(admin, minute(0)), task);
    await resumeTask(callerOf(admin, minute(0)), task);
    await fire("key ok", { first: 1 });
    expect([await codes(), await codes(admin)]).toEqual([
      ["alertFailed", "taskTakenOver"],
      ["alertFailed", "recovered"],
    ]);
  });
});

describe("pauses", () => {
  it("pauses after five permanent failures in a row, and counts again from a resume", async () => {
    const task = await minutely();
    await fire("key key key key");
    expect(await getTask(app.owner, task)).toMatchObject({ status: "active" });
    await fire("unknown", { first: 4 });
    const paused = await getTask(app.owner, task);
    expect(paused).toMatchObject({ status: "paused", statusReason: expect.stringContaining("not know the model") });
    expect((await alerts())[1]).toMatchObject({ taskId: task.id, taskName: "Digest", reason: paused.statusReason });

    await resumeTask(callerOf(app.owner, minute(4)), task);
    await fire("key key key key", { first: 5 });
    expect(await getTask(app.owner, task)).toMatchObject({ status: "active" });
    await fire("key", { first: 9 });
    expect(await codes()).toEqual(["alertFailed", "keptFailing", "keptFailing"]);
  });

  it.each(["gaveUp gaveUp gaveUp gaveUp gaveUp", "key key empty key key key", "key key key key key ok"])(
    "leaves a task active after: %s",
    async (replies) => {
      const task = await minutely();
      await fire(replies, { sweep: false });
      await keepUp(minute(6));
      expect(await getTask(app.owner, task)).toMatchObject({ status: "active" });
    },
  );

  it("pauses an unreadable task with one alert, while the other two fire", async () => {
    const [, broken] = [await daily(), await daily(), await daily()];
    await db().task.update({ where: { id: broken.id }, data: { schedule: { kind: "moon" } } });
    await fire("ok ok");
    expect(await alerts()).toMatchObject([{ reasonCode: "unreadable", taskId: broken.id, runId: null }]);
    expect(await db().run.count({ where: { status: "succeeded" } })).toBe(2);
  });

  it.each([
    [1, "targetGone"],
    [4, "alertManyPaused"],
  ])("tells once of %i tasks that lost their target", async (count, code) => {
    const { id } = await createConversation(app.owner, {});
    for (let made = 0; made < count; made += 1) await daily({ target: { mode: "fixed", conversationId: id } });
    await deleteConversation(app.owner, { id });
    await fire("ok ok");
    expect(await codes()).toEqual([code]);
  });
});

describe("skips", () => {
  it("tells of the latest fire that an outage cost, and of the next that ran", async () => {
    const task = await daily({ schedule: cron("0 * * * *") });
    await fire("ok", { first: 150 });
    await fire("ok", { first: 180 });
    const runs = await runsOf(app.owner, task);
    expect(await alerts()).toMatchObject([
      { reasonCode: "alertSkipped", runId: runs[2].id, reason: expect.stringContaining("Retry it") },
      { reasonCode: "recovered", runId: runs[3].id },
    ]);
  });

  it("says nothing of fires missed while paused, folded ones included", async () => {
    const task = await minutely({ type: "text" });
    await pauseTask(callerOf(app.owner, at("08:59:40")), task);
    await resumeTask(callerOf(app.owner, minute(120)), task);
    await fire("ok", { first: 120 });
    expect(await db().run.count({ where: { status: "skipped_missed" } })).toBeGreaterThan(100);
    expect(await codes()).toEqual([]);
  });

  it("gives each owner one summary of an outage, and one recovery", async () => {
    const teammate = await givenTeammate(app.owner);
    for (const [owner, count] of [
      [app.owner, 520],
      [teammate, 4],
    ] as const) {
      const { id, ...task } = await db().task.findUniqueOrThrow({ where: { id: (await daily({}, owner)).id } });
      const copy = Object.fromEntries(Object.entries(task).filter(([, value]) => value !== null)) as typeof task;
      await db().task.createMany({ data: Array(count - 1).fill(copy) });
    }
    // As when another server sweeps while the first is part of the way through.
    const later = { where: { ownerId: app.owner.userId, id: (await daily()).id } };
    await db().task.update({ ...later, data: { status: "paused" } });
    await claimDue(minute(60));
    await db().task.update({ ...later, data: { status: "active" } });
    await keepUp(minute(60));
    expect(await codes()).toEqual([]);

    await fire("ok", { first: 60 });
    expect(await codes(teammate)).toEqual(["alertOutage"]);
    await fire("ok", { first: 24 * 60 });
    expect(await alerts()).toMatchObject([
      { taskId: null, reason: expect.stringMatching(/^521 of your tasks/) },
      { taskId: null, reason: expect.stringContaining("the outage is over") },
    ]);
    expect(await codes(teammate)).toEqual(["alertOutage", "recovered"]);
    expect(await db().incident.count()).toBe(0);
  });

  it("ends an outage with the first task that runs again, however long the rest take", async () => {
    for (const hours of ["9,11", "9,12", "9", "9"]) await daily({ schedule: cron(`0 ${hours} * * *`) });
    await fire("ok", { first: 60 });
    await fire("ok", { first: 120 });
    expect(await codes()).toEqual(["alertOutage", "recovered"]);
    await fire("ok", { first: 180 });
    expect(await codes()).toHaveLength(2);
  });

  it("sends the owner of a fire that was skipped behind an approval to the inbox", async () => {
    app.model.script = () => call("http_request", { method: "POST", url: `${app.model.env.OPENAI_BASE_URL}/write` });
    const task = await daily({ type: "agent", schedule: cron("0,1 9 * * *") });
    for (const index of [0, 1, 2, 5, 11]) await runAll(minute(index));
    const [waiting, skipped] = await runsOf(app.owner, task);
    expect([waiting.status, skipped.status]).toEqual(["waiting", "skipped_busy"]);
    expect(skipped.reason).toMatch(/approval.*inbox/);
    expect(skipped.reason).not.toMatch(/concurrency|Run now/);
  });

  it("does not take a success between skips for a recovery", async () => {
    await minutely();
    const endRunning = async (now: Date) => {
      await finish((await db().run.findFirstOrThrow({ where: { status: "running" } })).id, () => now);
      await keepUp(now);
    };
    for (const first of [0, 3]) {
      for (const index of [0, 1, 2]) await tick(minute(first + index));
      await endRunning(minute(first + 2.5));
    }
    expect(await codes()).toEqual(["alertSkipped"]);
    await tick(minute(5.5));
    await endRunning(minute(5.6));
    expect(await codes()).toEqual(["alertSkipped", "recovered"]);
  });
});

it("leads the admins from a leaver's heartbeat to its page, and counts it among no tasks", async () => {
  const [api, leaver] = [await restAs(app.owner), await givenTeammate(app.owner, "admin")];
  const theirs = await restAs(leaver);
  const { body: agent } = await theirs("PATCH", "/agents/default", {
    heartbeat: { enabled: true, checklist: "- Look" },
  });
  await removeMember(app.owner, leaver);
  expect(await alerts()).toMatchObject([
    { reasonCode: "heartbeatNeedsOwner", heartbeatAgentId: agent.id, taskOwnerId: null },
  ]);
  const { body: taken } = await api("PATCH", "/agents/default", { heartbeat: { enabled: true } });
  expect(taken.heartbeat).toMatchObject({ enabled: true, owner: { id: app.owner.userId } });
});

describe("the ping", () => {
  async function givenMonitor(answers: boolean) {
    const calls: { url: string; login?: string }[] = [];
    const monitor = await serveOnLoopback(({ url, headers }, response) => {
      calls.push({ url, login: headers.authorization });
      if (answers) response.end("OK");
    });
    onTestFinished(monitor.stop);
    const pingAt = (path: string, now: Date, login = "") => {
      app.configure({
        CARILLON_PING_URL: `http://${login}127.0.0.1:${monitor.port}${path}`,
        CARILLON_ALLOWED_HOSTS: "",
      });
      return keepUp(now);
    };
    return { calls, pingAt };
  }

  it("goes once a minute, and not while fires lie unclaimed", async () => {
    const { calls, pingAt } = await givenMonitor(true);
    await daily();
    await pingAt("/first?status=up", at("08:30:05"));
    await eventually(() => expect(calls).toHaveLength(1));
    await pingAt("/too-soon", at("08:30:55"));
    await pingAt("/stalled", at("09:03"));
    await tick(at("09:04"));
    await pingAt("/again", at("09:04"));
    await eventually(() => expect(calls.map(({ url }) => url)).toEqual(["/first?status=up", "/again"]));
  });

  it("does not wait for a monitor that hangs, and passes on a password", async () => {
    const { calls, pingAt } = await givenMonitor(false);
    await pingAt("/hang", at("07:00"), "ops:p%40ss@");
    await eventually(() => expect(calls).toEqual([{ url: "/hang", login: `Basic ${btoa("ops:p@ss")}` }]));
  });
});

describe("retention", () => {
  const daysLater = (days: number) => new Date(+minute(30) + days * 24 * 60 * 60_000);
  const quietly = () => {
    app.model.script = () => call("nothing_to_report");
  };
  const stepCount = () => db().runStep.count();

  it("removes nothing by default, then what it said that it would", async () => {
    const api = await restAs(app.owner);
    const task = await minutely({ quiet: true });
    await fire("ok key");
    quietly();
    for (const index of [2, 3, 4]) await runAll(minute(index));
    await pauseTask(callerOf(app.owner, minute(4)), task);
    const [before, steps] = [await runsOf(app.owner, task), await stepCount()];
    await keepUp(minute(5));
    await prune(daysLater(400));
    expect([await runsOf(app.owner, task), await stepCount()]).toEqual([before, steps]);
    expect((await api("GET", "/retention")).body).toMatchObject({ days: null });

    const usage = await db().usageDay.findMany();
    const { body: preview } = await api("GET", "/retention/preview?days=30");
    const traced = await db().run.count({ where: { steps: { some: {} } } });
    expect(preview).toMatchObject({ traces: traced - 2, quietRuns: 2 });
    expect((await api("PATCH", "/retention", { days: 30 })).body).toMatchObject({ days: 30 });
    await prune(daysLater(29));
    expect(await stepCount()).toBe(steps);

    await prune(daysLater(30));
    const kept = [before[0], before[1], before[4]];
    const unquoted = (reason: string | null) => reason?.replace(/ It said: .*/, "") ?? null;
    expect(await runsOf(app.owner, task)).toEqual(
      kept.map((run) => ({ ...run, reason: unquoted(run.reason), pruned: true })),
    );
    expect([await stepCount(), await db().conversation.count()]).toEqual([0, 3]);
    expect(await db().usageDay.findMany()).toEqual(usage);
    expect(await codes()).toEqual(["alertFailed", "recovered"]);
    expect((await api("GET", "/retention/preview?days=30")).body).toMatchObject({ traces: 0, quietRuns: 0 });
    expect(await db().auditEvent.count({ where: { action: "workspace.retentionChanged" } })).toBe(1);
  });

  it("spares an open run, a fixed conversation, and one in which someone has written", async () => {
    await (await restAs(app.owner))("PATCH", "/retention", { days: 1 });
    const fixed = await createConversation(app.owner, {});
    const inFixed = await daily({ type: "agent", quiet: true, target: { mode: "fixed", conversationId: fixed.id } });
    const inNew = await daily({ type: "agent", quiet: true });
    quietly();
    await runAll(minute(0));
    const [{ conversationId }] = await runsOf(app.owner, inNew);
    await sendMessage(callerOf(app.owner, minute(1)), { id: conversationId, text: "Why so quiet?" });
    for (const task of [inFixed, inNew]) await runTaskNow(callerOf(app.owner, minute(1)), task);
    await fire("ok", { first: 1 });
    app.model.script = () => call("pause_task", { id: inNew.id });
    const waiting = await runTaskNow(callerOf(app.owner, minute(2)), inNew);
    await runAll(minute(2));

    await prune(daysLater(2));
    expect(await db().run.count({ where: { quiet: true } })).toBe(0);
    expect(await db().conversation.count({ where: { id: { in: [fixed.id, conversationId] } } })).toBe(2);
    expect(await db().message.count({ where: { conversationId: fixed.id } })).toBe(2);
    expect(await db().runStep.findMany({ distinct: "runId" })).toMatchObject([{ runId: waiting.id }]);
  });

  it.each([0, 1.5, 3651, "30"])("refuses %j days, naming the field", async (days) => {
    const { status, body } = await (await restAs(app.owner))("PATCH", "/retention", { days });
    expect([status, body.message]).toEqual([400, expect.stringMatching(/^days: /)]);
  });
});
