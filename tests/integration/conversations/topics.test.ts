import { beforeEach, describe, expect, it } from "vitest";
import type { Actor } from "@/access/actor";
import { callerOf } from "@/access/caller";
import { visibleTo } from "@/access/conversations";
import { newAgentSchema } from "@/features/agents/schema";
import { createAgent } from "@/features/agents/server/agents";
import { sendMessage } from "@/features/conversations/server/chat";
import {
  createConversation,
  getConversation,
  listConversations,
  updateConversation,
} from "@/features/conversations/server/conversations";
import { deleteConversation, tasksFixedTo } from "@/features/conversations/server/delete-conversation";
import { addTopicMember, listTopicMembers, removeTopicMember } from "@/features/conversations/server/topic-members";
import { createTopic, getTopic, listTopics, updateTopic } from "@/features/conversations/server/topics";
import { getRun } from "@/features/runs/server/runs";
import { uploadFile } from "@/features/sandbox/server/files";
import { updateTaskSchema } from "@/features/tasks/schema";
import { resumeTask, runTaskNow, updateTask } from "@/features/tasks/server/change";
import { getTask } from "@/features/tasks/server/read";
import { listAuditEvents } from "@/features/team/server/audit-log";
import { changeRole, removeMember } from "@/features/team/server/members";
import { db } from "@/server/database/client";
import { at, finish, givenOutsider, givenTask, givenTeammate, restAs, runsOf, setUpApp, tick } from "../../support/app";
import { NEVER } from "../../support/mock-model";
import { indexEverything } from "../../support/search";
import { eventually } from "../../support/wait";

const app = setUpApp();
const notFound = { code: "not_found" };
const titlesFor = async (actor: Actor, filter = {}) =>
  (await listConversations(actor, { limit: 50, ...filter })).items.map(({ title }) => title);

describe("a topic", () => {
  let teammate: Actor;
  let id: string;
  beforeEach(async () => {
    teammate = await givenTeammate(app.owner);
    ({ id } = await createTopic(app.owner, { name: "Ops" }));
    await addTopicMember(app.owner, { id, userId: teammate.userId });
  });

  it("shares its conversations and its tasks' results with its members, and with no admin outside it", async () => {
    await createConversation(app.owner, { title: "Private" });
    const task = await givenTask(app.owner, { type: "text", target: { mode: "new", topicId: id } });
    await tick(at("09:00"));
    const admin = await givenTeammate(app.owner, "admin");

    expect(await titlesFor(teammate)).toEqual(["Digest"]);
    expect(await runsOf(teammate, task)).toMatchObject([{ output: "Summarise yesterday" }]);
    expect([await titlesFor(admin), await titlesFor(admin, { topicId: id })]).toEqual([[], []]);
    expect(await runsOf(admin, task)).toMatchObject([{ output: null, conversationId: null }]);
    await expect(addTopicMember(admin, { id, userId: admin.userId })).rejects.toMatchObject(notFound);
  });

  it("takes only people from its workspace, each once, and pages them", async () => {
    await expect(addTopicMember(app.owner, { id, userId: (await givenOutsider()).userId })).rejects.toMatchObject({
      field: "userId",
    });
    await addTopicMember(app.owner, { id, userId: teammate.userId });
    const first = await listTopicMembers(teammate, { id, limit: 1 });
    const second = await listTopicMembers(teammate, { id, limit: 1, cursor: first.nextCursor });
    expect([...first.items, ...second.items].map(({ userId }) => userId).sort()).toEqual(
      [app.owner.userId, teammate.userId].sort(),
    );
    expect(second.nextCursor).toBeNull();
  });

  it("stops what a removed member had in it, and closes even the conversations that they started", async () => {
    const shared = await createConversation(app.owner, { title: "Theirs", topicId: id });
    const own = await createConversation(teammate, { title: "Mine", topicId: id });
    const task = await givenTask(teammate, { target: { mode: "new", topicId: id } });
    const { runId } = await sendMessage(teammate, { id: shared.id, text: "Hello" });
    const ownRun = await sendMessage(teammate, { id: own.id, text: "Hello" });
    await removeTopicMember(app.owner, { id, userId: teammate.userId });

    expect([await titlesFor(teammate), await titlesFor(teammate, { mine: true })]).toEqual([[], []]);
    const rest = await restAs(teammate);
    const path = `/conversations/${own.id}`;
    const answers = [
      await rest("GET", path),
      await rest("GET", `${path}/messages`),
      await rest("POST", `${path}/messages`, { text: "Still here" }),
      await rest("PATCH", path, { title: "Gone" }),
      await rest("DELETE", path),
    ];
    expect(answers.map(({ status }) => status)).toEqual([404, 404, 404, 404, 404]);
    expect(await getRun(teammate, { id: ownRun.runId })).toMatchObject({ status: "cancelled", conversationId: null });
    expect(await getTask(teammate, task)).toMatchObject({
      status: "paused",
      statusReason: expect.stringContaining("topic"),
    });
    expect(await getRun(teammate, { id: runId })).toMatchObject({ status: "cancelled", conversationId: null });
    await expect(getTopic(teammate, { id })).rejects.toMatchObject(notFound);
  });

  it("pauses a task fixed to one of its conversations too, when its owner is removed", async () => {
    const { id: conversationId } = await createConversation(teammate, { topicId: id });
    const target = { mode: "fixed", conversationId } as const;
    const task = await givenTask(teammate, { target });
    await removeTopicMember(app.owner, { id, userId: teammate.userId });

    expect((await getTask(teammate, task)).status).toBe("paused");
    await expect(resumeTask(teammate, task)).rejects.toMatchObject({ code: "conflict" });
    await expect(givenTask(teammate, { target })).rejects.toMatchObject({ field: "target.conversationId" });
  });

  it("is managed by its owner, then by whoever remains, and never left empty", async () => {
    await expect(updateTopic(teammate, { id, name: "Mine" })).rejects.toMatchObject({ code: "forbidden" });
    await removeTopicMember(app.owner, { id, userId: app.owner.userId });
    expect(await updateTopic(teammate, { id, name: "Mine" })).toMatchObject({ name: "Mine", memberCount: 1 });
    await expect(removeTopicMember(teammate, { id, userId: teammate.userId })).rejects.toMatchObject({
      code: "conflict",
    });
    expect((await getTopic(teammate, { id })).memberCount).toBe(1);
  });

  it("lets its managers delete anyone's conversation, and other members only their own", async () => {
    const theirs = await createConversation(teammate, { topicId: id });
    const managers = await createConversation(app.owner, { topicId: id });
    expect((await getConversation(teammate, managers)).mayDelete).toBe(false);
    await expect(deleteConversation(teammate, managers)).rejects.toMatchObject({ code: "forbidden" });
    expect(await getConversation(app.owner, theirs)).toMatchObject({ mayDelete: true });
    await deleteConversation(app.owner, theirs);
    await expect(getConversation(teammate, theirs)).rejects.toMatchObject(notFound);
  });

  it("can't be left to viewers alone", async () => {
    await changeRole(app.owner, { userId: teammate.userId, role: "viewer" });
    await expect(removeTopicMember(app.owner, { id, userId: app.owner.userId })).rejects.toMatchObject({
      key: "conversations.topics.errors.lastManager",
    });
    await removeTopicMember({ ...teammate, role: "viewer" }, { id, userId: teammate.userId });
    expect((await getTopic(app.owner, { id })).memberCount).toBe(1);
  });

  it.each([
    ["leaves the workspace", (userId: string) => removeMember(app.owner, { userId })],
    ["becomes a viewer", (userId: string) => changeRole(app.owner, { userId, role: "viewer" })],
  ])("stays closed to admins, who can give it a manager, when its only one %s", async (_, stopMemberWork) => {
    const [manager, viewer] = [await givenTeammate(app.owner), await givenTeammate(app.owner, "viewer")];
    const topic = await createTopic(manager, { name: "Theirs" });
    await addTopicMember(manager, { id: topic.id, userId: viewer.userId });
    await createConversation(manager, { title: "Inside", topicId: topic.id });
    await expect(getTopic(app.owner, topic)).rejects.toMatchObject(notFound);
    await stopMemberWork(manager.userId);

    expect((await listTopics(app.owner, { limit: 9, archived: false })).items).toMatchObject([
      { name: "Theirs", isMember: false },
      { name: "Ops", isMember: true },
    ]);
    await expect(getTopic(teammate, topic)).rejects.toMatchObject(notFound);
    const outsider = { code: "forbidden", key: "conversations.topics.errors.outsider" };
    for (const { userId } of [app.owner, teammate])
      await expect(addTopicMember(app.owner, { id: topic.id, userId })).rejects.toMatchObject(outsider);
    await expect(removeTopicMember(app.owner, { id: topic.id, userId: viewer.userId })).rejects.toMatchObject(outsider);
    expect(await titlesFor(app.owner)).toEqual([]);
    expect(await updateTopic(app.owner, { id: topic.id, archived: true })).toMatchObject({ archived: true });
    await updateTopic(app.owner, { id: topic.id, archived: false });

    await changeRole(app.owner, { userId: viewer.userId, role: "member" });
    const successor: Actor = { ...viewer, role: "member" };
    expect(await updateTopic(successor, { id: topic.id, name: "Mine" })).toMatchObject({ name: "Mine" });
    expect(await titlesFor(successor)).toEqual(["Inside"]);
    await expect(getTopic(app.owner, topic)).rejects.toMatchObject(notFound);
  });

  it("is in the audit log, by name only for an admin who is in it", async () => {
    await addTopicMember(app.owner, { id, userId: teammate.userId });
    for (const change of [
      { name: "Ops" },
      { name: "Run" },
      { archived: true },
      { archived: true },
      { archived: false },
    ])
      await updateTopic(app.owner, { id, ...change });
    await deleteConversation(teammate, await createConversation(teammate, { topicId: id }));
    await removeTopicMember(teammate, { id, userId: teammate.userId });
    await addTopicMember(app.owner, { id, userId: teammate.userId });
    for (const _ of [1, 2]) await removeTopicMember(app.owner, { id, userId: teammate.userId });

    const logFor = async (admin: Actor) =>
      (await listAuditEvents(admin, { limit: 50, subject: "topic" })).items.toReversed();
    expect(await logFor(app.owner)).toMatchObject([
      { action: "topic.created", subject: { id, name: "Ops" } },
      { action: "topic.memberAdded", details: { to: teammate.name } },
      { action: "topic.renamed", subject: { name: "Run" } },
      { action: "topic.archived" },
      { action: "topic.restored" },
      { action: "topic.conversationDeleted", actor: { id: teammate.userId } },
      { action: "topic.left", actor: { id: teammate.userId } },
      { action: "topic.memberAdded" },
      { action: "topic.memberRemoved", details: { from: teammate.name } },
    ]);
    expect(JSON.stringify(await logFor(await givenTeammate(app.owner, "admin")))).not.toMatch(/"(Ops|Run)"/);
  });

  it("once archived, runs no message, old or new, and takes no upload", async () => {
    const conversation = await createConversation(teammate, { topicId: id });
    const { runId } = await sendMessage(teammate, { id: conversation.id, text: "Queued" });
    await updateTopic(app.owner, { id, archived: true });

    const archived = { code: "conflict", key: "conversations.topics.errors.archived" };
    for (const text of ["Hello", "/plan something", "/clear"])
      await expect(sendMessage(teammate, { id: conversation.id, text })).rejects.toMatchObject(archived);
    const upload = uploadFile(teammate, { conversationId: conversation.id, name: "a" }, async () => Buffer.from("a"));
    await expect(upload).rejects.toMatchObject(archived);
    expect(await db().run.findMany()).toMatchObject([{ id: runId, status: "cancelled" }]);
    expect((await getConversation(teammate, conversation)).archived).toBe(true);

    await updateTopic(app.owner, { id, archived: false });
    expect((await sendMessage(teammate, { id: conversation.id, text: "Hello" })).runId).not.toBeNull();
  });

  it("once archived, pauses its tasks and takes nothing new until it is restored", async () => {
    const task = await givenTask(teammate, { target: { mode: "new", topicId: id } });
    await createConversation(app.owner, { title: "Kept", topicId: id });
    await updateTopic(app.owner, { id, archived: true });
    expect((await updateTopic(app.owner, { id, name: "Old" })).archived).toBe(true);

    expect((await listTopics(teammate, { limit: 9, archived: false })).items).toEqual([]);
    expect((await listTopics(teammate, { limit: 9, archived: true })).items).toMatchObject([
      { name: "Old", memberCount: 2 },
    ]);
    expect(await titlesFor(teammate)).toEqual(["Kept"]);
    expect((await getTask(teammate, task)).status).toBe("paused");
    await expect(createConversation(teammate, { topicId: id })).rejects.toMatchObject({ field: "topicId" });

    await updateTopic(app.owner, { id, archived: false });
    expect(await resumeTask(callerOf(teammate, at("08:30")), task)).toMatchObject({
      status: "active",
      statusReason: null,
    });
  });
});

describe("a conversation", () => {
  it("is found by its title or by what was said in it, only by those who can see it", async () => {
    const { id } = await createConversation(app.owner, {});
    await createConversation(app.owner, { title: "Other" });
    await sendMessage(app.owner, { id, text: "磁盘 is 90% full" });
    await tick(new Date());
    await updateConversation(app.owner, { id, title: "Storage" });

    for (const search of ["storage", "磁盘", "%"]) expect(await titlesFor(app.owner, { search })).toEqual(["Storage"]);
    expect(await titlesFor(await givenTeammate(app.owner, "admin"), { search: "磁盘" })).toEqual([]);
  });

  it("warns of its tasks, and on deletion pauses them, stops its runs and leaves none of its text", async () => {
    const { id } = await createConversation(app.owner, {});
    const task = await givenTask(app.owner, { target: { mode: "fixed", conversationId: id } });
    app.model.script = ({ attempt }) => (attempt === 0 ? "A secret" : NEVER);
    await tick(at("09:00"));
    await finish((await runsOf(app.owner, task))[0].id);
    const hung = await runTaskNow(callerOf(app.owner, at("09:01")), task);
    await sendMessage(callerOf(app.owner, at("09:02")), { id, text: "Another secret" });
    await tick(at("09:02"));
    const step = finish(hung.id);
    await eventually(() => expect(app.model.requests).toHaveLength(2));

    expect(await tasksFixedTo(app.owner, { id })).toEqual({ count: 1, names: ["Digest"] });
    expect(await deleteConversation(app.owner, { id })).toEqual({ id, pausedTasks: 1 });
    await step;

    expect(await getTask(app.owner, task)).toMatchObject({
      status: "paused",
      statusReason: expect.stringContaining("conversation is gone"),
    });
    await expect(resumeTask(app.owner, task)).rejects.toMatchObject({ code: "conflict" });
    const sentBack = updateTaskSchema.parse({ ...(await getTask(app.owner, task)), name: "Renamed" });
    expect(await updateTask(app.owner, sentBack)).toMatchObject({ name: "Renamed", status: "paused" });
    expect(await runsOf(app.owner, task)).toMatchObject([
      { status: "succeeded" },
      { status: "cancelled", reasonCode: "conversationDeleted" },
    ]);
    expect(JSON.stringify(await db().run.findMany({ include: { steps: true } }))).not.toContain("secret");
    expect([await db().message.count(), await db().inboxItem.count()]).toEqual([0, 0]);
  });
});

it("lists a member's own conversations and their topics' in one order, at every page size", async () => {
  const { workspaceId, userId } = app.owner;
  const other = await givenTeammate(app.owner);
  const [ours, theirs] = [await createTopic(app.owner, { name: "Ours" }), await createTopic(other, { name: "Theirs" })];
  const first = await db().agent.findFirstOrThrow({ where: { workspaceId } });
  const second = await createAgent(app.owner, newAgentSchema.parse({ name: "Second" }));
  const places = [userId, other.userId].flatMap((creatorId) =>
    [null, ours.id, theirs.id].flatMap((topicId) =>
      [first, second].map(({ id }) => ({ creatorId, topicId, agentId: id })),
    ),
  );
  const data = places.map((place, n) => ({
    ...place,
    workspaceId,
    title: "Budget",
    lastMessageAt: at(`09:0${(n * 7) % 4}`),
  }));
  await db().conversation.createMany({ data });
  await indexEverything();

  for (const filter of [
    {},
    { mine: true },
    { topicId: ours.id },
    { topicId: ours.id, mine: true },
    { topicId: theirs.id },
  ]) {
    const expected = await db().conversation.findMany({
      where: { ...visibleTo(app.owner), topicId: filter.topicId, creatorId: filter.mine ? userId : undefined },
      orderBy: [{ lastMessageAt: "desc" }, { id: "desc" }],
    });
    for (const limit of [1, 3, 50]) {
      const listed: string[] = [];
      for (let cursor: string | undefined; cursor !== null; ) {
        const page = await listConversations(app.owner, { ...filter, limit, cursor });
        listed.push(...page.items.map(({ id }) => id));
        cursor = page.nextCursor;
      }
      expect(listed).toEqual(expected.map(({ id }) => id));
    }
    const found = await listConversations(app.owner, { ...filter, search: "budget", limit: 50 });
    expect(found.items.map(({ id }) => id).sort()).toEqual(expected.map(({ id }) => id).sort());
  }
});
