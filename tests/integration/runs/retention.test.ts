import { randomUUID } from "node:crypto";
import { describe, expect, it } from "vitest";
import { callerOf } from "@/access/caller";
import { review } from "@/engine/upkeep/review";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { PERIODS, type SetRetention } from "@/features/runs/retention-schema";
import { prune } from "@/features/runs/server/retention/prune";
import { previewRetention, setRetention } from "@/features/runs/server/retention/settings";
import { backfillTask } from "@/features/tasks/server/backfill/start";
import { runTaskNow } from "@/features/tasks/server/change";
import { retryRun } from "@/features/tasks/server/retry";
import { db } from "@/server/database/client";
import { at, cron, finish, givenOutsider, givenTask, restAs, setUpApp, tick } from "../../support/app";
import { planner, plansOn } from "../../support/plans";
import { call, textsIn } from "../../support/scripts";

const app = setUpApp();
const DAY = 86_400_000;
const day = (index: number) => new Date(+at("09:00") + index * DAY);
const on = (index: number) => callerOf(app.owner, day(index));
const EVERYTHING = Object.fromEntries(Object.entries(PERIODS).map(([period, { least }]) => [period, least]));
const REPLIES = { ok: "Done", key: { status: 401 }, quiet: call("nothing_to_report") };

async function settle(now: Date) {
  await tick(now);
  for (const { id } of await db().run.findMany({ where: { status: "running" } })) await finish(id, () => now);
  await review(now);
}

/** One fire a day from `first` on, each with the named reply. */
async function fire(replies: string, first = 0) {
  for (const [index, reply] of replies.split(" ").entries()) {
    app.model.script = () => REPLIES[reply];
    await settle(day(first + index));
  }
}

async function sweep(periods: SetRetention, now = day(100)) {
  await setRetention(app.owner, periods);
  await prune(now);
}

/** The days on which the task's remaining runs were due. */
const daysLeft = async ({ id }: { id: string }) =>
  (await db().run.findMany({ where: { taskId: id }, orderBy: { scheduledFor: "asc" } })).map(
    ({ scheduledFor }) => (+scheduledFor - +day(0)) / DAY,
  );

async function givenHook() {
  const api = await restAs(app.owner);
  const { body } = await api("POST", "/channels", {
    kind: "webhook",
    name: "Hook",
    url: "https://hook.example.com/in",
  });
  return [{ channelId: body.id }];
}

it("removes what the preview counted, by each period alone, and only in its own workspace", async () => {
  const outsider = await givenOutsider();
  const others = await givenTask(outsider, { type: "text" });
  await givenTask(app.owner, {
    script: 'await files.write("a.txt", "x"); return "[a](a.txt)";',
    deliverTo: await givenHook(),
  });
  await fire("ok ok ok ok ok");
  await db().delivery.updateMany({ data: { status: "sent", finishedAt: day(0), reviewed: true } });
  const where = { workspaceId: app.owner.workspaceId };
  const stock = async () => ({
    attachments: await db().attachment.count({ where: { hash: { not: null } } }),
    deliveries: await db().delivery.count(),
    inboxItems: await db().inboxItem.count({ where }),
    messages: await db().message.count({ where: { conversation: where } }),
    conversations: await db().conversation.count({ where }),
    runs: await db().run.count({ where }),
  });
  const noon = new Date(+day(4) + DAY / 8);
  for (const [period, expected] of Object.entries({
    attachmentDays: { attachments: 3 },
    deliveryDays: { deliveries: 3 },
    inboxDays: { inboxItems: 3 },
    conversationDays: { conversations: 3, messages: ((await stock()).messages / 5) * 3 },
    runDays: { runs: 3 },
  })) {
    const before = await stock();
    expect(await previewRetention(callerOf(app.owner, noon), { [period]: 2 })).toMatchObject(expected);
    await sweep({ [period]: 2 }, noon);
    const gone = Object.entries(await stock()).map(([name, left]) => [name, before[name] - left]);
    expect(Object.fromEntries(gone.filter(([, count]) => count !== 0))).toEqual(expected);
  }
  expect(await daysLeft(others)).toEqual([0, 1, 2, 3, 4]);
  expect(await db().auditEvent.count({ where: { action: "workspace.retentionChanged" } })).toBe(5);
});

it("changes only the periods that are named, and refuses one that is too short", async () => {
  const api = await restAs(app.owner);
  await api("PATCH", "/retention", { runDays: 30, inboxDays: 7 });
  const { body } = await api("PATCH", "/retention", { days: 10, inboxDays: null });
  expect(body).toMatchObject({ days: 10, runDays: 30, inboxDays: null, usageDays: null });
  expect((await api("PATCH", "/retention", { usageDays: 30 })).body.message).toMatch(/^usageDays: .* 366 to 3,650/);
});

describe("a task", () => {
  it("is still told of its last result, and keeps its totals", async () => {
    const task = await givenTask(app.owner, { quiet: true });
    await fire("ok ok quiet quiet key");
    const totals = () =>
      Promise.all([db().usageDay.findMany(), db().spending.findMany({ where: { subjectId: task.id } })]);
    const before = await totals();
    await db().run.updateMany({ where: { scheduledFor: day(1) }, data: { output: "Forty-two orders" } });
    await sweep(EVERYTHING);
    expect([await daysLeft(task), await totals()]).toEqual([[1, 3, 4], before]);

    app.model.script = (request) => (JSON.stringify(request.body).includes("Forty-two orders") ? "Told" : "Not told");
    const { id } = await runTaskNow(on(4), task);
    await settle(day(4));
    expect(await db().run.findUnique({ where: { id } })).toMatchObject({ output: "Told" });
  });

  it("is paused by its fifth failure in a row, however old the first four", async () => {
    const task = await givenTask(app.owner);
    await fire("key ok key key key key");
    await sweep(EVERYTHING);
    expect(await daysLeft(task)).toEqual([1, 2, 3, 4, 5]);
    await fire("key", 6);
    expect(await db().task.findUnique({ where: { id: task.id } })).toMatchObject({ status: "paused" });
  });

  it("goes whole once it is deleted", async () => {
    const task = await givenTask(app.owner, { type: "text" });
    await fire("ok ok");
    await (await restAs(app.owner))("DELETE", `/tasks/${task.id}`);
    await sweep(EVERYTHING);
    expect(await Promise.all([db().task, db().run, db().conversation].map((table) => table.count()))).toEqual([
      0, 0, 0,
    ]);
  });
});

describe("nothing fires twice", () => {
  it("by a backfill of days whose runs have gone", async () => {
    const task = await givenTask(app.owner, { type: "text" });
    const request = { id: task.id, from: "2024-03-01", to: "2024-03-03" };
    await backfillTask(callerOf(app.owner, at("08:30")), request);
    for (const time of ["08:31", "08:32", "08:33"]) await settle(at(time));
    await fire("ok ok");
    expect(await daysLeft(task)).toEqual([-3, -2, -1, 0, 1]);
    await sweep({ runDays: 1 });
    await expect(backfillTask(on(2), request)).rejects.toMatchObject({ values: { date: "2024-03-04" } });
    expect(await backfillTask(on(2), { ...request, from: "2024-03-05", to: "2024-03-05" })).toMatchObject({
      covered: 1,
    });
  });

  it("by retrying a run whose retry has gone", async () => {
    const task = await givenTask(app.owner);
    await fire("key");
    const failed = await db().run.findFirst();
    await retryRun(on(0), failed);
    await fire("ok ok");
    await db().joinArrival.create({ data: { runId: failed.id, taskId: task.id } });
    await sweep({ runDays: 1 });
    expect(await daysLeft(task)).toEqual([0, 1]);
    await expect(retryRun(on(2), failed)).rejects.toMatchObject({ key: "runs.errors.retryRemoved" });
  });

  it("by a message that only its run remembered", async () => {
    const task = await givenTask(app.owner, { type: "text" });
    await fire("ok ok");
    await db().run.updateMany({ where: { scheduledFor: day(0) }, data: { origin: "mail", dedupeKey: "mail:abc" } });
    await db().mailWatch.create({ data: { taskId: task.id, lookedAt: day(0), nextLookAt: day(0) } });
    await sweep({ runDays: 1 });
    expect([await daysLeft(task), await db().seenMail.findMany()]).toMatchObject([[1], [{ key: "abc" }]]);
  });
});

describe("work under way", () => {
  it("keeps a pending delivery with its run and file", async () => {
    const script = 'await files.write("a.txt", "x"); return "[a](a.txt)";';
    const task = await givenTask(app.owner, { script, deliverTo: await givenHook() });
    await fire("ok ok ok");
    const ended = { status: "sent", finishedAt: day(2), reviewed: true } as const;
    await db().delivery.updateMany({ where: { createdAt: { gt: day(0) } }, data: ended });
    await sweep(EVERYTHING);
    expect(await daysLeft(task)).toEqual([0, 2]);
    expect(await db().delivery.findMany({ include: { run: { include: { attachments: true } } } })).toMatchObject([
      { status: "pending", run: { output: "[a](a.txt)", attachments: [{ name: "a.txt" }] } },
    ]);
  });

  it("keeps a waiting approval in the inbox, and its run goes on", async () => {
    const other = await givenTask(app.owner, { enabled: false });
    await givenTask(app.owner);
    app.model.script = () => call("delete_task", { id: other.id });
    await settle(day(0));
    await sweep(EVERYTHING);
    const [{ approvalId, runId }] = await db().inboxItem.findMany({ where: { kind: "approval" } });
    await db().approval.updateMany({ data: { expiresAt: new Date(Date.now() + DAY) } });
    await (await restAs(app.owner))("POST", `/approvals/${approvalId}/decide`, { decision: "once" });
    app.model.script = () => "Deleted";
    await db().task.updateMany({ data: { status: "paused" } });
    await settle(new Date());
    expect(await db().run.findUnique({ where: { id: runId } })).toMatchObject({ output: "Deleted" });
    expect(await db().task.findUnique({ where: { id: other.id } })).toMatchObject({ status: "deleted" });
  });

  it("keeps a plan that awaits its approval, with its conversation", async () => {
    await plansOn(app.owner);
    app.model.script = planner(["Read", "Write"]);
    const { id } = await createConversation(on(0), {});
    await sendMessage(on(0), { id, text: "/plan the docs" });
    await settle(day(0));
    await sweep(EVERYTHING);
    expect([await db().message.count(), await db().plan.findMany()]).toMatchObject([
      2,
      [{ runId: expect.any(String) }],
    ]);
  });

  it("keeps the run that a join waits with, and what a queued follower is given", async () => {
    const first = await givenTask(app.owner, { type: "text" });
    const second = await givenTask(app.owner, { type: "text", schedule: cron("0 9 1 1 *") });
    const manual = { kind: "manual" } as const;
    await givenTask(app.owner, { schedule: manual, after: { taskIds: [first.id, second.id], on: "success" } });
    await fire("ok ok ok ok");
    const [oldest, next] = await db().run.findMany({ orderBy: { scheduledFor: "asc" } });
    await db().joinArrival.updateMany({ data: { runId: oldest.id } });
    const { id } = await runTaskNow(on(4), second);
    await db().run.updateMany({ where: { id }, data: { inputRunIds: [next.id] } });
    await sweep(EVERYTHING);
    expect(await daysLeft(first)).toEqual([0, 1, 3]);
  });

  it("keeps the runs that an open backfill reads", async () => {
    const task = await givenTask(app.owner);
    await fire("ok key ok key ok");
    await backfillTask(on(5), { id: task.id, from: "2024-03-05", to: "2024-03-07" });
    await sweep(EVERYTHING);
    expect(await daysLeft(task)).toEqual([1, 2, 3, 4]);
  });
});

it("trims a conversation that is still in use, which then goes on", async () => {
  const { id } = await createConversation(on(0), {});
  const loose = { conversationId: id, role: "user", text: "Loose", createdAt: day(0) } as const;
  await db().message.createMany({ data: Array.from({ length: 450 }, () => loose) });
  app.model.script = () => "Noted";
  for (const [index, text] of [
    [0, "Old"],
    [99, "New"],
  ] as const) {
    await sendMessage(on(index), { id, text });
    await settle(day(index));
  }
  await db().conversation.updateMany({ data: { createdAt: day(0), summary: null, contextAfter: 0 } });
  await sweep({ conversationDays: 30, runDays: 30 });
  await sweep({ runDays: 1 }, day(101));
  app.model.script = (request) =>
    textsIn(request)
      .flatMap((text) => text.match(/Loose|Old|New|Noted|Last/g) ?? [])
      .join();
  const { runId } = await sendMessage(on(101), { id, text: "Last" });
  await settle(day(101));
  expect(await db().run.findMany()).toMatchObject([{ id: runId, output: "New,Noted,Last" }]);
  const { body } = await (await restAs(app.owner))("GET", `/conversations/${id}/messages`);
  expect(body.items).toHaveLength(4);
});

it("removes old audit events, revisions and totals, but not what bars a former member", async () => {
  const api = await restAs(app.owner);
  const task = await givenTask(app.owner);
  await fire("ok");
  await api("PATCH", `/tasks/${task.id}`, { prompt: "Edited" });
  const { workspaceId, userId } = app.owner;
  const invitation = { workspaceId, creatorId: userId, role: "member", usesLeft: 1, createdAt: day(0) } as const;
  await db().invitation.createMany({
    data: [day(7), day(400)].map((expiresAt) => ({ ...invitation, expiresAt, tokenHash: randomUUID() })),
  });
  await db().auditEvent.updateMany({ data: { createdAt: day(1) } });
  await db().auditEvent.updateMany({ where: { action: "task.created" }, data: { action: "member.removed" } });
  await db().taskRevision.updateMany({ data: { createdAt: day(1) } });
  const periods = { auditDays: 90, usageDays: 366 };
  expect(await previewRetention(on(400), periods)).toMatchObject({ auditEvents: 1, revisions: 1, usageTotals: 1 });
  await sweep(periods, day(400));
  expect(await db().auditEvent.findMany({ where: { createdAt: day(1) } })).toMatchObject([
    { action: "member.removed" },
  ]);
  expect(await db().taskRevision.findMany()).toMatchObject([{ number: 2 }]);
  expect([await db().invitation.count(), await db().usageDay.count(), await db().spending.count()]).toEqual([1, 0, 0]);
});
