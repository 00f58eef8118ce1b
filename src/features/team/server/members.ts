import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { can, type Role } from "@/access/roles";
import { lockedActor, lockWorkspace } from "@/access/workspace-lock";
import { alertAdmins } from "@/features/alerts/server/raise";
import { reassignGroupChats } from "@/features/conversations/server/topic-members";
import { dropMemberConnections } from "@/features/integrations/server/connections/sharing";
import { Prisma } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { autoPause } from "@/ledger/auto-pause";
import { cancelOpenRuns } from "@/ledger/cancel";
import { changeQueue, type LockedTx } from "@/ledger/lock";
import { removeInSlices } from "@/ledger/remove";
import { changeTasksInSlices } from "@/ledger/task-slices";
import { AppError } from "@/lib/errors";
import { ownText } from "@/lib/quote";
import { db, type Transaction, transaction } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import type { ByUser, ChangeRole } from "../schema";

export type Member = { workspaceId: string; userId: string; name: string; role: Role };

const OWNER_LEFT = { code: "ownerLeft" } as const;

export function changeRole(caller: Caller, { userId, role }: ChangeRole): Promise<void> {
  const now = caller.clock();
  return changeQueue(async (tx) => {
    authorize(await lockedActor(tx, caller), "members:manage");
    const member = await loadMember(tx, caller, userId);
    if (member.role === "owner") throw new AppError("conflict", "team.errors.ownerStays");
    if (member.role === role) return;

    await setRole(tx, member, role);
    if (!can({ userId, role }, "members:manage")) await dropInvitations(tx, member);
    if (!can({ userId, role }, "task:run")) await stopMemberWork(tx, member, now);
    await recordAudit(tx, caller, "member.roleChanged", [subjectOf(member)], { from: member.role, to: role });
  });
}

export async function removeMember(caller: Caller, { userId }: ByUser): Promise<void> {
  const now = caller.clock();
  const member = await changeQueue(async (tx) => {
    authorize(await lockedActor(tx, caller), "members:manage");
    return endMembership(tx, caller, await loadMember(tx, caller, userId), now);
  });
  await clearAway(member, now);
}

export async function leaveWorkspace(caller: Caller): Promise<void> {
  const now = caller.clock();
  await clearAway(await changeQueue(async (tx) => endMembership(tx, caller, await lockedActor(tx, caller), now)), now);
}

/** The former owner stays on as an admin. */
export function handOver(actor: Actor, { userId }: ByUser): Promise<void> {
  return transaction(async (tx) => {
    authorize(await lockedActor(tx, actor), "workspace:handOver");
    const successor = await loadMember(tx, actor, userId);
    if (successor.role === "owner") throw new AppError("conflict", "team.errors.alreadyOwner", { field: "userId" });
    if (await tx.user.count({ where: { id: successor.userId, disabledAt: { not: null } } }))
      throw new AppError("conflict", "team.errors.successorDisabled", { field: "userId" });
    await setRole(tx, actor, "admin");
    await setRole(tx, successor, "owner");
    await recordAudit(tx, actor, "workspace.handedOver", [subjectOf(successor)]);
  });
}

/** Shuts them out. Upkeep does the rest, unless the caller does so first. */
export async function endMembership(
  tx: LockedTx,
  actor: Pick<Actor, "workspaceId" | "userId" | "name">,
  member: Member,
  now: Date,
): Promise<Member> {
  if (member.role === "owner") throw new AppError("conflict", "team.errors.ownerStays");
  const { workspaceId, userId } = member;
  await dropInvitations(tx, member);
  await cancelOpenRuns(tx, { workspaceId, ownerId: userId, status: { in: ["running", "waiting"] } }, OWNER_LEFT, now);
  // The role is the one by which `stopMemberWork` will judge whether the admins need to hear.
  const data = { role: member.role, removedAt: now };
  await tx.member.update({ where: { workspaceId_userId: { workspaceId, userId } }, data });
  await recordAudit(tx, actor, userId === actor.userId ? "member.left" : "member.removed", [subjectOf(member)]);
  return member;
}

/** Clears away those who are shut out, such as those that a server left half done. */
export async function clearAwayMembers(now: Date): Promise<void> {
  const where = { removedAt: { not: null }, workspace: { deletedAt: null } };
  for (const { user, ...member } of await db().member.findMany({
    where,
    include: { user: { select: { name: true } } },
  }))
    await clearAway({ ...member, name: user.name }, now);
}

/** What there may be any amount of goes first, in slices. */
async function clearAway(member: Member, now: Date): Promise<void> {
  const { workspaceId, userId } = member;
  const isShutOut = async (tx: LockedTx): Promise<boolean> =>
    (await tx.member.count({ where: { workspaceId, userId, removedAt: { not: null } } })) > 0;
  await pauseTasksOf(member, now);
  await removeInSlices("inbox_items", Prisma.sql`workspace_id = ${workspaceId}::uuid AND user_id = ${userId}::uuid`);
  await changeQueue(async (tx) => {
    await lockWorkspace(tx, workspaceId);
    // Another server may have finished first.
    if (!(await isShutOut(tx))) return;
    await stopMemberWork(tx, member, now);
    await dropMemberConnections(tx, workspaceId, userId);
    // Their keys, feed and places in topics go with this row.
    await tx.member.delete({ where: { workspaceId_userId: { workspaceId, userId } } });
    await reassignGroupChats(tx, { workspaceId, creatorId: userId }, now);
  });
}

const ownerGone = ({ name }: Member): Reason => ({ code: "ownerGone", values: { name: ownText(name) } });

/** For one who can no longer run tasks. It leaves `stopMemberWork` little to do. */
export function pauseTasksOf(member: Member, now: Date): Promise<void> {
  const { workspaceId, userId: ownerId } = member;
  return changeTasksInSlices({ workspaceId, ownerId }, async (tx, id) => {
    await cancelOpenRuns(tx, { taskId: id, ownerId }, OWNER_LEFT, now);
    await autoPause(tx, { id, isHeartbeat: false }, ownerGone(member), now);
  });
}

/** Ends whatever acts in a member's name, and asks the admins to take their tasks over. */
export async function stopMemberWork(tx: LockedTx, member: Member, now: Date): Promise<void> {
  const { workspaceId, userId: ownerId } = member;
  const name = ownText(member.name);
  await cancelOpenRuns(tx, { workspaceId, ownerId }, OWNER_LEFT, now);
  await tx.shareLink.deleteMany({ where: { workspaceId, creatorId: ownerId } });
  await tx.topic.updateMany({ where: { workspaceId, ownerId }, data: { ownerId: null } });
  const [gone, owned] = [ownerGone(member), { workspaceId, ownerId }];
  // Heartbeats are not in the list of tasks, so each that was on has an alert of its own.
  const heartbeats = await tx.task.findMany({
    where: { ...owned, isHeartbeat: true, status: "active" },
    select: { id: true },
  });
  await autoPause(tx, { ...owned, isHeartbeat: true }, gone, now);
  const tasks = { ...owned, isHeartbeat: false };
  const notYet = [{ statusReason: { equals: Prisma.AnyNull } }, { statusReason: { not: gone } }];
  await autoPause(tx, { ...tasks, OR: notYet }, gone, now);
  const count = await tx.task.count({ where: { ...tasks, status: "paused" } });
  // The admins heard of a viewer's tasks when that person became one.
  if (!can(member, "task:run")) return;
  const reason = { code: "tasksNeedOwner", values: { name, count, ownerId: ownText(ownerId) } } as const;
  if (count > 0) await alertAdmins(tx, { workspaceId, reason }, now);
  for (const { id: taskId } of heartbeats)
    await alertAdmins(tx, { workspaceId, taskId, reason: { code: "heartbeatNeedsOwner", values: { name } } }, now);
}

/** Deleted, so that they don't come back to life if their maker is an admin again. */
export async function dropInvitations(tx: Transaction, { workspaceId, userId }: Member): Promise<void> {
  await tx.invitation.deleteMany({ where: { workspaceId, creatorId: userId } });
}

export async function setRole(tx: Transaction, { workspaceId, userId }: Member, role: Role): Promise<void> {
  await tx.member.update({ where: { workspaceId_userId: { workspaceId, userId } }, data: { role } });
}

async function loadMember(tx: Transaction, { workspaceId }: Actor, userId: string): Promise<Member> {
  const member = await tx.member.findFirst({
    where: { workspaceId, userId: asUuid(userId), removedAt: null },
    include: { user: { select: { name: true } } },
  });
  if (!member) throw new AppError("not_found", "team.errors.memberNotFound");
  return { workspaceId, userId: member.userId, name: member.user.name, role: member.role };
}

export function subjectOf({ userId, name }: Member): { id: string; name: string } {
  return { id: userId, name };
}
