import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Actor, findActor, requireActor } from "@/access/actor";
import { callerOf } from "@/access/caller";
import { findInvitation, redeemInvitation } from "@/access/invitations";
import { finishRemovals } from "@/engine/upkeep/removals";
import { sendMessage } from "@/features/conversations/server/chat";
import { createConversation } from "@/features/conversations/server/conversations";
import { resumeTask, runTaskNow } from "@/features/tasks/server/change";
import { getTask } from "@/features/tasks/server/read";
import { AUDIT_SUBJECTS } from "@/features/team/options";
import { changeRoleSchema, newInvitationSchema } from "@/features/team/schema";
import { listAuditEvents } from "@/features/team/server/audit-log";
import { deleteWorkspace } from "@/features/team/server/delete-workspace";
import { createInvitation, listInvitations, revokeInvitation } from "@/features/team/server/invitations";
import { listMembers } from "@/features/team/server/list-members";
import { changeRole, handOver, leaveWorkspace, removeMember } from "@/features/team/server/members";
import { addWorkspace, renameWorkspace } from "@/features/team/server/workspaces";
import { MESSAGES } from "@/i18n/messages";
import { db, transaction } from "@/server/database/client";
import { at, finish, givenOutsider, givenTask, givenTeammate, restAs, runsOf, setUpApp, tick } from "../../support/app";
import { asUser } from "../../support/callers";
import { NEVER } from "../../support/mock-model";
import { eventually } from "../../support/wait";

const app = setUpApp();
const ALL = { limit: 1000 };

const roleOf = async ({ userId }: Actor) => (await findActor({ workspaceId: app.owner.workspaceId, userId }))?.role;
const invite = (actor: Actor, fields = {}, now?: Date) =>
  createInvitation(callerOf(actor, now), newInvitationSchema.parse({ role: "member", ...fields }));
const join = (token: string, { userId, name }: Actor, now = new Date()) =>
  transaction((tx) => redeemInvitation(tx, token, { id: userId, name }, now));
const logged = async (filter = {}) => (await listAuditEvents(app.owner, { ...ALL, ...filter })).items.reverse();
const alerts = () => db().inboxItem.findMany({ where: { kind: "alert" }, orderBy: { userId: "asc" } });

/** A run of the owner's whose call to the model never ends by itself. */
async function givenRunInFlight(owner: Actor) {
  app.model.script = () => ({ text: "Working", holdUntil: NEVER });
  const task = await givenTask(owner);
  await tick(at("09:00"));
  const [run] = await runsOf(owner, task);
  const finished = finish(run.id);
  await eventually(() => expect(app.model.requests).toHaveLength(1));
  return {
    task,
    aborted: () => finished.then(() => eventually(() => expect(app.model.requests[0].abandoned).toBe(true))),
  };
}

describe("invitations", () => {
  it("lets people in with the link's role until it is used up, and stores no token", async () => {
    const { token } = await invite(app.owner, { role: "viewer", uses: 2, note: " Support " });
    const [first, second, third] = [await givenOutsider(), await givenOutsider(), await givenOutsider()];
    expect(JSON.stringify([await db().invitation.findMany(), await logged()])).not.toContain(token);

    await join(token, first);
    expect((await listInvitations(app.owner, ALL)).items).toMatchObject([{ note: "Support", usesLeft: 1 }]);
    await join(token, second);
    await expect(join(token, third)).rejects.toMatchObject({ key: "team.errors.invitationGone" });
    expect([await roleOf(first), await roleOf(second), await roleOf(third)]).toEqual(["viewer", "viewer", undefined]);
    expect((await listInvitations(app.owner, ALL)).items).toEqual([]);
  });

  it("gives the last use to one of five who race for it", async () => {
    const { token } = await invite(app.owner);
    const people = await Promise.all(Array.from({ length: 5 }, givenOutsider));
    await Promise.allSettled(people.map((person) => join(token, person)));
    expect((await Promise.all(people.map(roleOf))).filter(Boolean)).toEqual(["member"]);
  });

  it("changes nothing for a member, nor for a second click", async () => {
    const { token } = await invite(app.owner, { role: "viewer", uses: 2 });
    const newcomer = await givenOutsider();
    await Promise.all([join(token, app.owner), join(token, newcomer), join(token, newcomer)]);
    expect(await roleOf(app.owner)).toBe("owner");
    expect((await listInvitations(app.owner, ALL)).items).toMatchObject([{ usesLeft: 1 }]);
    expect(await logged({ subject: "member" })).toHaveLength(1);
  });

  it("ends at its expiry, or when revoked", async () => {
    const { id, token } = await invite(app.owner, { days: 1 }, at("09:00"));
    expect(await findInvitation(db(), token, new Date("2024-03-05T08:59:59Z"))).toMatchObject({ inviterName: "Owner" });
    expect(await findInvitation(db(), token, new Date("2024-03-05T09:00:00Z"))).toBeNull();
    await expect(revokeInvitation(await givenOutsider(), { id })).rejects.toMatchObject({ code: "not_found" });
    await revokeInvitation(app.owner, { id });
    expect(await findInvitation(db(), token, at("10:00"))).toBeNull();
  });

  it("ends for good when its maker stops being an admin", async () => {
    const admin = await givenTeammate(app.owner, "admin");
    const { token } = await invite(admin);
    await changeRole(app.owner, { userId: admin.userId, role: "member" });
    await expect(invite(admin)).rejects.toMatchObject({ code: "forbidden" });
    await changeRole(app.owner, { userId: admin.userId, role: "admin" });
    expect(await findInvitation(db(), token, new Date())).toBeNull();
  });
});

describe("the one owner", () => {
  it("can't be invited, appointed, demoted, removed or leave", async () => {
    const admin = await givenTeammate(app.owner, "admin");
    const { userId } = app.owner;
    expect(newInvitationSchema.safeParse({ role: "owner" }).success).toBe(false);
    expect(changeRoleSchema.safeParse({ userId, role: "owner" }).success).toBe(false);
    const refusal = { key: "team.errors.ownerStays" };
    await expect(changeRole(admin, { userId, role: "admin" })).rejects.toMatchObject(refusal);
    await expect(removeMember(admin, { userId })).rejects.toMatchObject(refusal);
    await expect(leaveWorkspace(app.owner)).rejects.toMatchObject(refusal);
  });

  it("hands over to a member, becomes an admin and may then leave", async () => {
    const successor = await givenTeammate(app.owner);
    await expect(handOver(app.owner, await givenOutsider())).rejects.toMatchObject({ code: "not_found" });
    await expect(handOver(app.owner, app.owner)).rejects.toMatchObject({ key: "team.errors.alreadyOwner" });
    await handOver(app.owner, successor);
    expect([await roleOf(app.owner), await roleOf(successor)]).toEqual(["admin", "owner"]);
    await leaveWorkspace(app.owner);
    expect(await roleOf(app.owner)).toBeUndefined();
  });

  it("stays one through any race of hand-overs, demotions, removals and departures", async () => {
    const acts = [
      handOver,
      handOver,
      removeMember,
      (actor: Actor, { userId }: Actor) => changeRole(actor, { userId, role: "viewer" }),
      (actor: Actor) => leaveWorkspace(actor),
    ];
    const move = fc.tuple(fc.nat(acts.length - 1), fc.nat(2), fc.nat(2));
    const property = fc.asyncProperty(
      fc.nat(1),
      fc.array(move, { minLength: 3, maxLength: 6 }),
      async (successor, moves) => {
        const owner = await givenOutsider();
        const people = [await givenTeammate(owner, "admin"), await givenTeammate(owner, "admin"), owner];
        const results = await Promise.allSettled([
          handOver(owner, people[successor]),
          ...moves.map(([act, actor, subject]) => acts[act](people[actor], people[subject])),
        ]);
        expect(results.filter((result) => result.status === "rejected" && result.reason.name !== "AppError")).toEqual(
          [],
        );
        expect(await db().member.count({ where: { workspaceId: owner.workspaceId, role: "owner" } })).toBe(1);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
});

describe("a member who may no longer run tasks", () => {
  it.each([
    ["leave", (member: Actor) => leaveWorkspace(member)],
    ["are removed", (member: Actor) => removeMember(app.owner, member)],
    ["become a viewer", ({ userId }: Actor) => changeRole(app.owner, { userId, role: "viewer" })],
  ])("has their work stopped and the admins told when they %s", async (_, stopMemberWork) => {
    const [admin, member] = [await givenTeammate(app.owner, "admin"), await givenTeammate(app.owner)];
    await givenTeammate(app.owner);
    const { task, aborted } = await givenRunInFlight(member);
    await runTaskNow(member, task);
    const others = await givenTask(app.owner);
    const topic = await db().topic.create({
      data: { workspaceId: member.workspaceId, ownerId: member.userId, name: "Ops" },
    });

    await stopMemberWork(member);
    await aborted();

    const cancelled = { status: "cancelled", reason: MESSAGES.en.reasons.ownerLeft };
    expect(await runsOf(app.owner, task)).toMatchObject([cancelled, cancelled]);
    expect(await getTask(app.owner, task)).toMatchObject({
      status: "paused",
      statusReason: expect.stringContaining("member"),
    });
    expect(await getTask(app.owner, others)).toMatchObject({ status: "active" });
    expect(await db().topic.findUnique({ where: { id: topic.id } })).toMatchObject({ ownerId: null });
    const reason = { code: "tasksNeedOwner", values: { name: "member", count: 1, ownerId: member.userId } };
    expect(await alerts()).toMatchObject([app.owner.userId, admin.userId].sort().map((userId) => ({ userId, reason })));
  });

  it("loses keys and topics in this workspace, and nothing in another", async () => {
    const member = await givenTeammate(app.owner);
    const { userId, workspaceId } = member;
    app.configure({ CARILLON_OPEN_SIGN_UP: "true" });
    const { slug } = await addWorkspace(asUser(userId), { name: "Side project" });
    const elsewhere = callerOf((await findActor({ userId, workspace: { slug } })) as Actor);
    const task = await givenTask(elsewhere);
    const [here, there] = [await restAs(member), await restAs(elsewhere)];
    await db().topic.create({ data: { workspaceId, name: "Ops", members: { create: { workspaceId, userId } } } });

    await removeMember(app.owner, member);
    expect((await here("GET", "/tasks")).status).toBe(401);
    expect((await there("GET", `/tasks/${task.id}`)).body.status).toBe("active");
    expect(await db().topicMember.count()).toBe(0);
    expect(await alerts()).toEqual([]);
  });

  it("troubles the admins once, and not at all while they may still run tasks", async () => {
    const admin = await givenTeammate(app.owner, "admin");
    const task = await givenTask(admin);
    await changeRole(app.owner, { userId: admin.userId, role: "member" });
    expect(await getTask(app.owner, task)).toMatchObject({ status: "active" });
    await changeRole(app.owner, { userId: admin.userId, role: "viewer" });
    await removeMember(app.owner, admin);
    expect(await alerts()).toHaveLength(1);
  });
});

describe("deleting a workspace", () => {
  it("needs its name, however that is typed", async () => {
    const member = await givenTeammate(app.owner);
    await renameWorkspace(app.owner, { name: "Owner’s team 2" });
    await expect(deleteWorkspace(app.owner, { name: "Owner’s team" })).rejects.toMatchObject({ field: "name" });
    expect(await roleOf(member)).toBe("member");
    await deleteWorkspace(app.owner, { name: " owner's  TEAM ２ " });
    expect(await db().workspace.count()).toBe(0);
  });

  it("aborts runs, removes more than a batch of everything, and spares other workspaces", async () => {
    const member = await givenTeammate(app.owner);
    const { task, aborted } = await givenRunInFlight(member);
    const stored = await db().task.findUniqueOrThrow({
      where: { id: task.id },
      omit: { id: true, statusReason: true },
    });
    await db().task.createMany({
      data: Array(1100).fill({
        ...stored,
        type: "text",
        nextRunAt: at("10:00"),
        schedule: { kind: "cron", cron: "0 10 * * *", timezone: "UTC" },
      }),
    });
    await tick(at("10:00"));
    expect(await db().conversation.count()).toBe(1101);
    await invite(app.owner);
    const outsider = await givenOutsider();
    await givenTask(outsider);
    await sendMessage(outsider, { id: (await createConversation(outsider, {})).id, text: "Hello" });

    await renameWorkspace(app.owner, { name: "Old" });
    await deleteWorkspace(app.owner, { name: "Old" });
    await aborted();

    await finishRemovals(new Date());
    const only = [{ workspaceId: outsider.workspaceId }];
    expect(await db().workspace.findMany()).toMatchObject([{ id: outsider.workspaceId, taskCount: 1 }]);
    expect(await db().task.findMany()).toMatchObject([{ ...only[0], status: "active" }]);
    expect(await db().run.findMany()).toMatchObject([{ ...only[0], status: "claimed" }]);
    expect(await db().conversation.findMany()).toMatchObject(only);
    expect(await db().user.count()).toBe(3);
  });
});

describe("lists", () => {
  it("pages members by name for anyone, and searches names and addresses as text", async () => {
    const viewer = await givenTeammate(app.owner, "viewer");
    for (const name of ["b_50%", "a", "b_50%", "c"]) {
      const { userId } = await givenTeammate(app.owner);
      await db().user.update({ where: { id: userId }, data: { name } });
    }
    await givenOutsider();
    const paged = [];
    let cursor: string | null = null;
    do {
      const page = await listMembers(viewer, { limit: 1, cursor });
      paged.push(...page.items);
      cursor = page.nextCursor;
    } while (cursor);

    expect(paged).toEqual((await listMembers(viewer, ALL)).items);
    expect(paged.map(({ name }) => name)).toEqual(["a", "b_50%", "b_50%", "c", "Owner", "viewer"]);
    expect((await listMembers(viewer, { ...ALL, search: "%" })).items).toHaveLength(2);
    expect((await listMembers(viewer, { ...ALL, search: paged[0].email.toUpperCase() })).items).toEqual([paged[0]]);
    for (const cursor of ["nonsense", `${viewer.userId}_AA`])
      await expect(listMembers(viewer, { ...ALL, cursor })).rejects.toMatchObject({ field: "cursor" });
  });

  it("logs each change once, and filters by subject and by an actor who has left", async () => {
    const admin = await givenTeammate(app.owner, "admin");
    const member = await givenTeammate(app.owner);
    for (const _ of [1, 2]) await renameWorkspace(admin, { name: "Ops" });
    for (const _ of [1, 2]) await changeRole(admin, { userId: member.userId, role: "viewer" });
    await revokeInvitation(app.owner, await invite(app.owner, { note: "Support" }));
    await removeMember(app.owner, member);
    await leaveWorkspace(admin);
    await renameWorkspace(await givenOutsider(), { name: "Elsewhere" });

    expect(
      (await logged()).map(({ actor, action, subject, details }) => [actor.name, action, subject.name, details]),
    ).toEqual([
      ["admin", "workspace.renamed", "Ops", { from: expect.stringContaining("Owner") }],
      ["admin", "member.roleChanged", "member", { from: "member", to: "viewer" }],
      ["Owner", "invitation.created", "Support", { role: "member" }],
      ["Owner", "invitation.revoked", "Support", { role: "member" }],
      ["Owner", "member.removed", "member", {}],
      ["admin", "member.left", "admin", {}],
    ]);
    expect(await logged({ subject: "member", actorId: admin.userId })).toMatchObject([
      { action: "member.roleChanged" },
      { action: "member.left" },
    ]);
    expect(await logged({ actorId: "nobody" })).toEqual([]);
    expect(AUDIT_SUBJECTS).toEqual(Object.keys(MESSAGES.en.team.audit.actions));
  });
});

it("lets a request that began before a removal make or resume no task", async () => {
  const member = await givenTeammate(app.owner);
  const task = await givenTask(member);
  await removeMember(app.owner, { userId: member.userId });

  await expect(givenTask(member)).rejects.toMatchObject({ code: "not_found" });
  await expect(resumeTask(member, task)).rejects.toMatchObject({ code: "not_found" });
  expect(await db().task.findMany({ where: { ownerId: member.userId } })).toMatchObject([{ status: "paused" }]);
});

it.each([
  ["was removed", ({ userId }: Actor) => removeMember(app.owner, { userId })],
  ["left", (member: Actor) => leaveWorkspace(member)],
])("doesn't let someone who %s back in by a link from before", async (_, depart) => {
  const member = await givenTeammate(app.owner);
  const invite = () => createInvitation(app.owner, { role: "admin", days: 1, uses: 9 });
  const join = ({ token }) =>
    transaction((tx) => redeemInvitation(tx, token, { id: member.userId, name: member.name }, new Date()));
  const earlier = await invite();
  await depart(member);

  await expect(join(earlier)).rejects.toMatchObject({ code: "forbidden" });
  expect(await join(await invite())).toMatchObject({ workspaceId: app.owner.workspaceId });
});

it("finds no workspace by a slug that can't be stored", async () => {
  await expect(requireActor(app.owner.userId, "\0", "en")).rejects.toMatchObject({ code: "not_found" });
});
