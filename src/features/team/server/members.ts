import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { can, type Role } from "@/access/roles";
import { lockedActor } from "@/access/workspace-lock";
import { cancelOpenRuns } from "@/ledger/cancel";
import { changeQueue, type LockedTx } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import { type Transaction, transaction } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import type { ByUser, ChangeRole } from "../schema";
import { clearAway, OWNER_LEFT, stopMemberWork } from "./member-work";

export type Member = { workspaceId: string; userId: string; name: string; role: Role };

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
