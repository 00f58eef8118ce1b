import { can } from "@/access/roles";
import { lockWorkspace } from "@/access/workspace-lock";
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
import { ownText } from "@/lib/quote";
import { db } from "@/server/database/client";
import type { Member } from "./members";

// What becomes of the tasks, runs and rows of a member who has left, or may no longer run tasks.

export const OWNER_LEFT = { code: "ownerLeft" } as const;

/** Clears away those who are shut out, such as those that a server left half done. */
export async function clearAwayMembers(now: Date): Promise<void> {
  const where = { removedAt: { not: null }, workspace: { deletedAt: null } };
  const shutOut = await db().member.findMany({ where, include: { user: { select: { name: true } } } });
  for (const { user, ...member } of shutOut) await clearAway({ ...member, name: user.name }, now);
}

/** What there may be any amount of goes first, in slices. */
export async function clearAway(member: Member, now: Date): Promise<void> {
  const { workspaceId, userId } = member;
  const isShutOut = async (tx: LockedTx): Promise<boolean> =>
    (await tx.member.count({ where: { workspaceId, userId, removedAt: { not: null } } })) > 0;
  // Another server may finish first, and they may even be back by then.
  await pauseTasksOf(member, now, isShutOut);
  const theirs = Prisma.sql`workspace_id = ${workspaceId}::uuid AND user_id = ${userId}::uuid`;
  await removeInSlices(
    "inbox_items",
    Prisma.sql`${theirs} AND (SELECT removed_at FROM members WHERE ${theirs}) IS NOT NULL`,
  );
  await changeQueue(async (tx) => {
    await lockWorkspace(tx, workspaceId);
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
export function pauseTasksOf(member: Member, now: Date, isStillSo?: (tx: LockedTx) => Promise<boolean>): Promise<void> {
  const { workspaceId, userId: ownerId } = member;
  return changeTasksInSlices({ workspaceId, ownerId }, async (tx, id) => {
    if (isStillSo && !(await isStillSo(tx))) return;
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
