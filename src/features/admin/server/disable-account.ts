import { recordAudit } from "@/access/audit";
import type { UserCaller } from "@/access/caller";
import { lockWorkspace } from "@/access/workspace-lock";
import { pauseTasksOf, stopMemberWork } from "@/features/team/server/member-work";
import { dropInvitations, type Member, subjectOf } from "@/features/team/server/members";
import { Prisma, type User } from "@/generated/prisma/client";
import { changeQueue, type LockedTx } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import type { ById } from "@/lib/schemas";
import { announceAfterCommit } from "@/server/changes";
import { db, transaction } from "@/server/database/client";
import { log } from "@/server/log";
import { loadUser } from "./users";

/** The instance's admin, as one workspace's audit log names them. They need not be in it. */
type Admin = { workspaceId: string; userId: string; name: string };
type Change = (tx: LockedTx, member: Member, admin: Admin) => Promise<void>;

/** Nobody else could undo it. */
export async function loadOtherUser(admin: UserCaller, id: string): Promise<User> {
  const user = await loadUser(admin, id);
  if (user.id === admin.userId) throw new AppError("conflict", "accounts.errors.notYourself");
  return user;
}

/** One workspace at a time, so that nobody's fire waits for them all. */
export async function inEachWorkspace(admin: UserCaller, user: User, change: Change): Promise<void> {
  const { name } = await db().user.findUniqueOrThrow({ where: { id: admin.userId } });
  for (const { workspaceId } of await db().member.findMany({ where: { userId: user.id } })) {
    await changeQueue(async (tx) => {
      await lockWorkspace(tx, workspaceId);
      const member = await tx.member.findFirst({ where: { workspaceId, userId: user.id, removedAt: null } });
      if (member) await change(tx, { ...member, name: user.name }, { workspaceId, userId: admin.userId, name });
      announceAfterCommit(tx, workspaceId);
    });
  }
}

/** Shuts the account out, and stops all that acts in its name. If the server stops part-way, doing it again finishes. */
export async function disableAccount(admin: UserCaller, { id }: ById): Promise<void> {
  const now = admin.clock();
  const user = await loadOtherUser(admin, id);
  const userId = user.id;
  await transaction(async (tx) => {
    await tx.user.update({ where: { id: userId }, data: { disabledAt: now, sessionVersion: { increment: 1 } } });
    await tx.passwordReset.deleteMany({ where: { userId } });
    // Or a workspace's alerts would go on reaching them outside.
    await tx.member.updateMany({ where: { userId }, data: { alertsTo: Prisma.DbNull } });
  });
  for (const member of await db().member.findMany({ where: { userId } }))
    await pauseTasksOf({ ...member, name: user.name }, now);
  await inEachWorkspace(admin, user, async (tx, member, actor) => {
    await dropInvitations(tx, member);
    await stopMemberWork(tx, member, now);
    if (!user.disabledAt) await recordAudit(tx, actor, "member.disabled", [subjectOf(member)]);
  });
  log.info({ adminId: admin.userId, userId }, "The instance's admin disabled an account");
}

/** Keys, feeds and chat links work again. Tasks stay paused until their owner resumes them. */
export async function enableAccount(admin: UserCaller, { id }: ById): Promise<void> {
  const user = await loadOtherUser(admin, id);
  const where = { id: user.id, disabledAt: { not: null }, deletedAt: null };
  if ((await db().user.updateMany({ where, data: { disabledAt: null } })).count === 0) return;
  await inEachWorkspace(admin, user, async (tx, member, actor) => {
    await recordAudit(tx, actor, "member.enabled", [subjectOf(member)]);
  });
  log.info({ adminId: admin.userId, userId: user.id }, "The instance's admin enabled an account");
}
