import type { Actor } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import { type Caller, callerOf, type UserCaller } from "@/access/caller";
import { hideConversation, removeHiddenConversations } from "@/features/conversations/server/delete-conversation";
import { forgetTaskEvents } from "@/features/tasks/server/events/log";
import { deleteWorkspace } from "@/features/team/server/delete-workspace";
import { clearAwayMembers } from "@/features/team/server/member-work";
import { endMembership, setRole } from "@/features/team/server/members";
import type { User } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import type { ById } from "@/lib/schemas";
import { type Database, db } from "@/server/database/client";
import { log } from "@/server/log";
import type { OwnedWorkspace } from "../schema";
import { disableAccount, inEachWorkspace, loadOtherUser } from "./disable-account";

export async function listOwnedWorkspaces(admin: UserCaller, { id }: ById): Promise<OwnedWorkspace[]> {
  const user = await loadOtherUser(admin, id);
  const workspaces = await db().workspace.findMany({
    where: { members: { some: { userId: user.id, role: "owner" } }, deletedAt: null },
    select: { id: true, name: true },
    orderBy: { createdAt: "asc" },
  });
  return Promise.all(
    workspaces.map(async (workspace) => ({ ...workspace, successor: await successorOf(db(), workspace.id) })),
  );
}

/** Of those who can sign in, the one of the highest role who has been there longest. */
async function successorOf(tx: Database, workspaceId: string): Promise<OwnedWorkspace["successor"]> {
  const successor = await tx.member.findFirst({
    where: { workspaceId, role: { not: "owner" }, removedAt: null },
    include: { user: { select: { name: true } } },
    orderBy: [{ user: { disabledAt: { sort: "desc", nulls: "first" } } }, { role: "asc" }, { createdAt: "asc" }],
  });
  return successor && { userId: successor.userId, name: successor.user.name };
}

/**
 * Erases what was only theirs, and leaves what their teams share. The account goes last: if the server stops
 * part-way, it is still listed, disabled, and can be deleted again.
 */
export async function deleteAccount(admin: UserCaller, { id }: ById): Promise<void> {
  const now = admin.clock();
  const user = await loadOtherUser(admin, id);
  const userId = user.id;
  await disableAccount(admin, user);

  for (const { id, name, successor } of await listOwnedWorkspaces(admin, user)) {
    if (!successor) await deleteWorkspace(actingAs(user, id, now), { name });
  }
  const ownConversations = await db().conversation.findMany({
    where: { creatorId: userId, topicId: null, deletedAt: null, workspace: { deletedAt: null } },
    select: { id: true, workspaceId: true },
  });
  for (const { id, workspaceId } of ownConversations) await hideConversation(actingAs(user, workspaceId, now), { id });
  await removeHiddenConversations();
  await db().sandbox.deleteMany({ where: { ownerId: userId } });
  await db().triggerUrl.deleteMany({ where: { task: { ownerId: userId } } });
  await forgetTaskEvents(db(), { ownerId: userId });

  await inEachWorkspace(admin, user, async (tx, member, actor) => {
    if (member.role === "owner") {
      const successor = await successorOf(tx, member.workspaceId);
      if (!successor) throw new AppError("conflict", "accounts.errors.workspacesChanged");
      await setRole(tx, member, "viewer");
      await setRole(tx, { ...member, ...successor }, "owner");
      await recordAudit(tx, actor, "workspace.handedOver", [{ id: successor.userId, name: successor.name }]);
    }
    // As a viewer, since the admins heard of their tasks when the account was disabled.
    await endMembership(tx, actor, { ...member, role: "viewer" }, now);
  });
  await clearAwayMembers(now);

  await db().user.update({
    where: { id: userId },
    // What is no address can't be signed in with, and frees the real one.
    data: {
      deletedAt: now,
      email: userId,
      passwordHash: null,
      timezone: null,
      locale: null,
      identities: { deleteMany: {} },
    },
  });
  log.info({ adminId: admin.userId, userId }, "The instance's admin deleted an account");
}

/** So that their things go by the same steps as if they had deleted them. */
function actingAs({ id: userId, name }: User, workspaceId: string, now: Date): Caller {
  return callerOf<Actor>({ userId, workspaceId, name, role: "owner", timezone: "UTC", locale: "en" }, now);
}
