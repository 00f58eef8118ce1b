import type { Prisma } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import { announceAfterCommit } from "@/server/changes";
import type { Database, Transaction } from "@/server/database/client";
import { hashToken } from "@/server/tokens";
import { hasLeft, recordAudit } from "./audit";
import { can, type Role } from "./roles";
import { lockWorkspace } from "./workspace-lock";

export type InvitationPreview = {
  workspaceId: string;
  workspaceName: string;
  workspaceSlug: string;
  role: Role;
  inviterName: string;
};

export function stillOpen(now: Date): Prisma.InvitationWhereInput {
  return { usesLeft: { gt: 0 }, expiresAt: { gt: now } };
}

/** Null unless the link can still be used, which needs its maker to be an admin still. */
export async function findInvitation(tx: Database, token: string, now: Date): Promise<InvitationPreview | null> {
  const invitation = await tx.invitation.findFirst({ where: { tokenHash: hashToken(token), ...stillOpen(now) } });
  if (!invitation) return null;
  const { workspaceId, creatorId, role } = invitation;
  const inviter = await tx.member.findUnique({
    where: { workspaceId_userId: { workspaceId, userId: creatorId } },
    include: { user: { select: { name: true } }, workspace: { select: { name: true, slug: true } } },
  });
  if (!inviter || !can(inviter, "members:manage")) return null;
  const { workspace, user } = inviter;
  return { workspaceId, workspaceName: workspace.name, workspaceSlug: workspace.slug, role, inviterName: user.name };
}

/** Someone who is already a member keeps their role and uses nothing up. */
export async function redeemInvitation(
  tx: Transaction,
  token: string,
  user: { id: string; name: string },
  now: Date,
): Promise<{ workspaceId: string; workspaceSlug: string }> {
  const tokenHash = hashToken(token);
  const stored = await tx.invitation.findUnique({
    where: { tokenHash },
    select: { workspaceId: true, createdAt: true },
  });
  if (!stored) throw invitationGone();
  const { workspaceId } = stored;
  await lockWorkspace(tx, workspaceId);

  const member = await tx.member.findUnique({
    where: { workspaceId_userId: { workspaceId, userId: user.id } },
    include: { workspace: { select: { slug: true } } },
  });
  if (member?.removedAt) throw new AppError("conflict", "team.errors.stillLeaving");
  if (member) return { workspaceId, workspaceSlug: member.workspace.slug };

  const invitation = await findInvitation(tx, token, now);
  if (!invitation) throw invitationGone();
  // A link with uses left must not let anyone back in, least of all in a role that they have since lost.
  if (await hasLeft(tx, user.id, { workspaceId, createdAt: { gte: stored.createdAt } }))
    throw new AppError("forbidden", "team.errors.invitationOutdated");

  const { role, workspaceSlug } = invitation;
  await tx.invitation.update({ where: { tokenHash }, data: { usesLeft: { decrement: 1 } } });
  await tx.member.create({ data: { workspaceId, userId: user.id, role, createdAt: now } });
  await recordAudit(tx, { workspaceId, userId: user.id, name: user.name }, "member.joined", [user], { role });
  announceAfterCommit(tx, workspaceId);
  return { workspaceId, workspaceSlug };
}

function invitationGone(): AppError {
  return new AppError("not_found", "team.errors.invitationGone");
}
