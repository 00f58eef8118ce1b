import { describe, expect, it } from "vitest";
import type { Actor } from "@/access/actor";
import { callerOf } from "@/access/caller";
import { claimDue } from "@/engine/schedule/claim";
import { createConversation } from "@/features/conversations/server/conversations";
import { addTopicMember } from "@/features/conversations/server/topic-members";
import { createTopic } from "@/features/conversations/server/topics";
import { MAX_BULK_TASKS } from "@/features/tasks/options";
import { bulkChangeSchema } from "@/features/tasks/schema";
import { changeTasks } from "@/features/tasks/server/bulk";
import {
  deleteTask,
  pauseTask,
  resumeTask,
  runTaskNow,
  takeOverTask,
  updateTask,
} from "@/features/tasks/server/change";
import { getNotes, saveNotes } from "@/features/tasks/server/notes";
import { getTask } from "@/features/tasks/server/read";
import { previewTakeOver } from "@/features/tasks/server/take-over";
import { createTriggerUrl } from "@/features/tasks/server/trigger-url";
import type { Reason } from "@/i18n/reasons";
import { autoPause } from "@/ledger/auto-pause";
import { db } from "@/server/database/client";
import { at, cron, givenOutsider, givenTask, givenTeammate, restAs, runsOf, setUpApp, tick } from "../../support/app";

const app = setUpApp();

const ONE_OFF = { kind: "once", runAt: "2024-03-04T09:00:00Z" } as const;

async function givenTopicTarget(...members: Actor[]) {
  const { workspaceId } = app.owner;
  const topic = await db().topic.create({ data: { workspaceId, name: "Ops" } });
  await db().topicMember.createMany({
    data: members.map(({ userId }) => ({ topicId: topic.id, workspaceId, userId })),
  });
  return { mode: "new", topicId: topic.id } as const;
}

async function givenFixedTarget(owner: Actor) {
  return { mode: "fixed", conversationId: (await createConversation(owner, {})).id } as const;
}

const archiveTopics = () => db().topic.updateMany({ data: { archivedAt: at("08:10") } });

const pauseFor = ({ id }: { id: string }, reason: Reason) => autoPause(db(), { id }, reason, at("08:10"));

const auditOf = ({ id }: { id: string }) =>
  db().auditEvent.findMany({ where: { subjectId: id }, orderBy: { id: "asc" } });

const actionsOn = async (task: { id: string }) => (await auditOf(task)).map(({ action }) => action);

describe("taking over", () => {
  it("pauses the task, cancels the old owner's waiting runs, and then runs as the admin", async () => {
    const member = await givenTeammate(app.owner);
    const target = await givenFixedTarget(member);
    const task = await givenTask(member, { target });
    await runTaskNow(callerOf(member, at("08:05")), task);

    const taken = await takeOverTask(callerOf(app.owner, at("08:10")), task);
    expect(taken).toMatchObject({ owner: { id: app.owner.userId }, status: "paused", version: task.version + 1 });
    expect(taken.target).toEqual({ mode: "new" });
    await expect(resumeTask(member, task)).rejects.toMatchObject({ code: "forbidden" });

    await resumeTask(callerOf(app.owner, at("08:20")), task);
    await tick(at("09:00"));
    const [cancelled, fired] = await runsOf(app.owner, task);
    expect(cancelled).toMatchObject({ status: "cancelled", ownerId: member.userId });
    expect(fired).toMatchObject({ status: "running", ownerId: app.owner.userId, conversationId: expect.any(String) });
    expect(fired?.conversationId).not.toBe(target.conversationId);
  });

  it("keeps the topic only if the admin is in it and it is not archived", async () => {
    const member = await givenTeammate(app.owner);
    const shared = await givenTopicTarget(member, app.owner);
    const kept = await givenTask(member, { target: shared });
    const archived = await givenTask(member, { target: shared });
    const closed = await givenTask(member, { target: await givenTopicTarget(member) });

    expect((await takeOverTask(app.owner, kept)).target).toEqual(shared);
    expect((await takeOverTask(app.owner, closed)).target).toEqual({ mode: "new" });
    await archiveTopics();
    expect((await takeOverTask(app.owner, archived)).target).toEqual({ mode: "new" });
  });

  async function givenFullTask(...inTopic: Actor[]) {
    const [member, reader] = [await givenTeammate(app.owner), await givenTeammate(app.owner)];
    const { id: topicId } = await createTopic(member, { name: "Ops" });
    for (const { userId } of [reader, ...inTopic]) await addTopicMember(member, { id: topicId, userId });
    const target = { mode: "fixed", conversationId: (await createConversation(member, { topicId })).id } as const;
    const task = await givenTask(member, { target });
    await saveNotes(member, { id: task.id, notes: "Seen up to 41" });
    await createTriggerUrl(member, task);
    await db().taskMemory.updateMany({ data: { fingerprint: "seen" } });
    await db().savedPlan.create({ data: { taskId: task.id, content: { subtasks: [] } } });
    const toldTo = async (actor: Actor) =>
      (await (await restAs(actor))("GET", "/inbox")).body.items.map(({ reason }) => reason);
    return { task, target, told: () => Promise.all([member, reader, app.owner].map(toldTo)) };
  }

  it("keeps the conversation, notes and plan of a task whose topic the admin is in", async () => {
    const { task, target, told } = await givenFullTask(app.owner);
    expect(await previewTakeOver(app.owner, task)).toEqual({ dropped: ["triggerUrl"] });
    expect(await takeOverTask(app.owner, task)).toMatchObject({ target, dropped: ["triggerUrl"] });
    expect([(await getNotes(app.owner, task)).notes, await db().savedPlan.count()]).toEqual(["Seen up to 41", 1]);
    const news = expect.stringMatching(/took over “Digest”.*resume it\. Its trigger URL has stopped working\.$/);
    expect(await told()).toEqual([[news], [news], []]);

    await updateTask(callerOf(app.owner, at("08:20")), { id: task.id, target, enabled: true });
    await tick(at("09:00"));
    expect(await runsOf(app.owner, task)).toMatchObject([{ status: "running", conversationId: target.conversationId }]);
  });

  it("lists first what an admin outside the topic can't be given, and tells the topic", async () => {
    const { task, told } = await givenFullTask();
    const dropped = ["topic", "conversation", "notes", "plan", "triggerUrl"];
    expect((await (await restAs(app.owner))("GET", `/tasks/${task.id}/take-over`)).body).toEqual({ dropped });
    expect(await takeOverTask(app.owner, task)).toMatchObject({ target: { mode: "new" }, dropped });
    expect([await db().taskMemory.findMany(), await db().savedPlan.count()]).toMatchObject([
      [{ notes: "", fingerprint: "seen" }],
      0,
    ]);
    const news = expect.stringContaining("It no longer runs in its topic.");
    expect(await told()).toEqual([[news], [news], []]);
  });

  it("is the only way to resume a task whose owner has gone", async () => {
    const member = await givenTeammate(app.owner);
    const task = await givenTask(member);
    await db().member.deleteMany({ where: { userId: member.userId } });
    await pauseFor(task, { code: "ownerGone", values: { name: member.name } });

    const refusal = { code: "forbidden", key: "tasks.errors.takeOverFirst" };
    await expect(resumeTask(app.owner, task)).rejects.toMatchObject(refusal);
    await expect(updateTask(app.owner, { id: task.id, enabled: true })).rejects.toMatchObject(refusal);
    expect(await takeOverTask(app.owner, task)).toMatchObject({ status: "paused", statusReason: null });
    expect(await resumeTask(callerOf(app.owner, at("08:20")), task)).toMatchObject({ status: "active" });
  });

  it("is for admins, on someone else's task", async () => {
    const task = await givenTask(app.owner);
    await expect(takeOverTask(await givenTeammate(app.owner), task)).rejects.toMatchObject({ code: "forbidden" });
    await expect(takeOverTask(await givenOutsider(), task)).rejects.toMatchObject({ code: "not_found" });
    await expect(takeOverTask(app.owner, task)).rejects.toMatchObject({ key: "tasks.errors.alreadyYours" });
    expect(await getTask(app.owner, task)).toEqual(task);
  });
});

describe("a lost target", () => {
  const losses = [
    ["a deleted conversation", "targetGone", givenFixedTarget, () => db().conversation.deleteMany()],
    ["an archived topic", "topicLost", givenTopicTarget, archiveTopics],
    ["a topic that the owner left", "topicLost", givenTopicTarget, () => db().topicMember.deleteMany()],
  ] as const;

  it.each(losses)("%s stops resume and Run now until another is chosen", async (_, code, givenTarget, lose) => {
    const task = await givenTask(app.owner, { target: await givenTarget(app.owner) });
    await pauseFor(task, { code });
    await lose();

    const refusal = { code: "conflict", key: expect.stringContaining(code) };
    await expect(resumeTask(app.owner, task)).rejects.toMatchObject(refusal);
    await expect(runTaskNow(app.owner, task)).rejects.toMatchObject(refusal);
    expect((await updateTask(app.owner, { id: task.id, name: "Renamed" })).statusReason).toMatch(/another target/);

    const moved = await updateTask(app.owner, { id: task.id, target: { mode: "new" } });
    expect(moved).toMatchObject({ status: "paused", statusReason: null });
    expect(await resumeTask(callerOf(app.owner, at("08:20")), task)).toMatchObject({ status: "active" });
  });

  it.each(losses)("%s stops a completed task from starting again", async (_, code, givenTarget, lose) => {
    const task = await givenTask(app.owner, { target: await givenTarget(app.owner), schedule: ONE_OFF });
    await claimDue(at("09:00"));
    await lose();
    const restart = updateTask(app.owner, { id: task.id, schedule: cron("0 9 * * *") });
    await expect(restart).rejects.toMatchObject({ key: expect.stringContaining(code) });
    expect(await getTask(app.owner, task)).toMatchObject({ status: "completed", schedule: { kind: "once" } });
  });
});

it("gives a topic's id only to those in it", async () => {
  const member = await givenTeammate(app.owner);
  const target = await givenTopicTarget(member);
  const task = await givenTask(member, { target });
  expect(task.target).toEqual(target);
  expect((await getTask(app.owner, task)).target).toEqual({ mode: "new", topicId: null });
});

describe("the audit log", () => {
  it("records each change once, with who made it", async () => {
    const member = await givenTeammate(app.owner);
    const task = await givenTask(member);
    await pauseTask(app.owner, task);
    await pauseTask(app.owner, task);
    await resumeTask(callerOf(member, at("08:10")), task);
    await resumeTask(callerOf(member, at("08:10")), task);
    await updateTask(callerOf(member, at("08:20")), {
      id: task.id,
      name: "Brief",
      prompt: task.prompt,
      schedule: ONE_OFF,
    });
    await updateTask(member, {
      id: task.id,
      saveToInbox: false,
      target: await givenFixedTarget(member),
      enabled: false,
    });
    await takeOverTask(app.owner, task);
    await deleteTask(app.owner, task);

    expect(await auditOf(task)).toMatchObject([
      { action: "task.created", actorId: member.userId, subjectName: "Digest" },
      { action: "task.paused", actorId: app.owner.userId },
      { action: "task.resumed", actorId: member.userId },
      { action: "task.edited", subjectName: "Brief", details: { fields: ["name", "schedule"] } },
      { action: "task.edited", details: { fields: ["saveToInbox", "target"] } },
      { action: "task.paused", actorId: member.userId },
      { action: "task.takenOver", actorId: app.owner.userId, details: { from: member.name } },
      { action: "task.deleted", actorId: app.owner.userId },
    ]);
  });

  it("records nothing for a task sent back as it was read, or for a refused edit", async () => {
    const rest = await restAs(app.owner);
    const task = await givenTask(app.owner, { target: await givenTopicTarget(app.owner) });
    expect((await rest("PATCH", `/tasks/${task.id}`, task)).body).toEqual(task);
    expect((await rest("PATCH", `/tasks/${task.id}`, { name: "Late", schedule: ONE_OFF })).status).toBe(400);
    expect(await actionsOn(task)).toEqual(["task.created"]);
  });
});

describe("a bulk change", () => {
  it("changes what it may, and says why not for the rest", async () => {
    const member = await givenTeammate(app.owner);
    const own = await givenTask(member);
    const paused = await givenTask(member, { enabled: false });
    const theirs = await givenTask(app.owner);
    const outsider = await givenOutsider();
    const foreign = await givenTask(outsider);

    const ids = [paused.id, theirs.id, foreign.id, "nonsense", own.id, own.id];
    expect(await changeTasks(member, { action: "pause", ids })).toEqual({
      changed: 1,
      unchanged: [
        { id: paused.id, reason: "Already paused." },
        { id: theirs.id, reason: expect.stringMatching(/does not allow/) },
        { id: foreign.id, reason: "Task not found." },
        { id: "nonsense", reason: "Task not found." },
      ],
    });
    expect(await getTask(member, own)).toMatchObject({ status: "paused" });
    expect(await getTask(member, theirs)).toEqual(theirs);
    expect(await getTask(outsider, foreign)).toEqual(foreign);
  });

  it("audits every task, and gives deleted tasks' places back", async () => {
    const member = await givenTeammate(app.owner);
    const tasks = [await givenTask(member), await givenTask(member)];
    const ids = tasks.map(({ id }) => id);
    for (const action of ["takeOver", "resume", "pause", "delete"] as const)
      expect(await changeTasks(callerOf(app.owner, at("08:10")), { action, ids })).toEqual({
        changed: 2,
        unchanged: [],
      });

    const story = ["created", "takenOver", "resumed", "paused", "deleted"].map((verb) => `task.${verb}`);
    expect(await Promise.all(tasks.map(actionsOn))).toEqual([story, story]);
    expect(await db().workspace.findFirst({ where: { id: member.workspaceId } })).toMatchObject({ taskCount: 0 });
  });

  it("is refused to a viewer, and past its limit", async () => {
    const { id } = await givenTask(app.owner);
    const viewer = await givenTeammate(app.owner, "viewer");
    await expect(changeTasks(viewer, { action: "delete", ids: [id] })).rejects.toMatchObject({ code: "forbidden" });
    const fits = (count: number) => bulkChangeSchema.safeParse({ action: "pause", ids: Array(count).fill(id) }).success;
    expect([MAX_BULK_TASKS, MAX_BULK_TASKS + 1].map(fits)).toEqual([true, false]);
  });
});

it("leaves a paused task's Run now queued when it is paused again", async () => {
  const task = await givenTask(app.owner, { enabled: false });
  await runTaskNow(app.owner, task);
  await updateTask(app.owner, { id: task.id, enabled: false });
  await updateTask(app.owner, { id: task.id, enabled: false, name: "Renamed" });
  await pauseTask(app.owner, task);
  expect(await runsOf(app.owner, task)).toMatchObject([{ status: "claimed" }]);
});

it("refuses a past one-off with the time in the zone that it stated", async () => {
  const schedule = { kind: "once", runAt: "2024-03-04 09:00", timezone: "asia/tokyo" } as const;
  const refusal = { field: "schedule.runAt", values: { now: "2024-03-04 17:00", zone: "Asia/Tokyo" } };
  await expect(givenTask(app.owner, { schedule })).rejects.toMatchObject(refusal);
  const { id } = await givenTask(app.owner);
  await expect(updateTask(callerOf(app.owner, at("08:00")), { id, schedule })).rejects.toMatchObject(refusal);
});
