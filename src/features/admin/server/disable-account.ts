import { recordAudit } from "@/access/audit";
import { lockMembers } from "@/access/lock-members";
import { loadUser } from "@/features/accounts/server/users";
import { dropInvitations, type Member, standDown, subjectOf } from "@/features/team/server/members";
import { changeQueueStopping, type StopRuns } from "@/features/team/server/stop-runs";
import { Prisma, type User } from "@/generated/prisma/client";
import type { LockedTx } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import type { ById } from "@/lib/schemas";
import { announceChange } from "@/server/changes";
import { db, transaction } from "@/server/database/client";
import { log } from "@/server/log";

/** The instance's admin, as one workspace's audit log names them. They need not be in it. */
type Admin = { workspaceId: string; userId: string; name: string };
type Change = (tx: LockedTx, member: Member, admin: Admin, stopRuns: StopRuns) => Promise<void>;

/** Nobody else could undo it. */
export async function loadOtherUser(adminId: string, id: string): Promise<User> {
  const user = await loadUser(adminId, id);
  if (user.id === adminId) throw new AppError("conflict", "account.errors.notYourself");
  return user;
}

/** One workspace at a time, so that nobody's fire waits for them all. */
export async function inEachWorkspace(adminId: string, user: User, now: Date, change: Change): Promise<void> {
  const admin = await db().user.findUniqueOrThrow({ where: { id: adminId } });
  for (const { workspaceId } of await db().member.findMany({ where: { userId: user.id } })) {
    await changeQueueStopping(now, async (tx, stopRuns) => {
      await lockMembers(tx, workspaceId);
      const member = await tx.member.findFirst({ where: { workspaceId, userId: user.id } });
      if (member)
        await change(tx, { ...member, name: user.name }, { workspaceId, userId: adminId, name: admin.name }, stopRuns);
    });
    announceChange(workspaceId);
  }
}

/** Shuts the account out, and stops all that acts in its name. If the server stops part-way, doing it again finishes. */
export async function disableAccount(adminId: string, { id }: ById, now = new Date()): Promise<void> {
  const user = await loadOtherUser(adminId, id);
  const userId = user.id;
  await transaction(async (tx) => {
    await tx.user.update({ where: { id: userId }, data: { disabledAt: now, sessionVersion: { increment: 1 } } });
    await tx.passwordReset.deleteMany({ where: { userId } });
    // Or a workspace's alerts would go on reaching them outside.
    await tx.member.updateMany({ where: { userId }, data: { alertsTo: Prisma.DbNull } });
  });
  await inEachWorkspace(adminId, user, now, async (tx, member, admin, stopRuns) => {
    await dropInvitations(tx, member);
    await standDown(tx, member, stopRuns, now);
    if (!user.disabledAt) await recordAudit(tx, admin, "member.disabled", [subjectOf(member)]);
  });
  log.info({ adminId, userId }, "The instance's admin disabled an account");
}

/** Keys, feeds and chat links work again. Tasks stay paused until their owner resumes them. */
export async function enableAccount(adminId: string, { id }: ById, now = new Date()): Promise<void> {
  const user = await loadOtherUser(adminId, id);
  const where = { id: user.id, disabledAt: { not: null }, deletedAt: null };
  if ((await db().user.updateMany({ where, data: { disabledAt: null } })).count === 0) return;
  await inEachWorkspace(adminId, user, now, async (tx, member, admin) => {
    await recordAudit(tx, admin, "member.enabled", [subjectOf(member)]);
  });
  log.info({ adminId, userId: user.id }, "The instance's admin enabled an account");
}
