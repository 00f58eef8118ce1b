import type { UserCaller } from "@/access/caller";
import { findInvitation, type InvitationPreview, redeemInvitation } from "@/access/invitations";
import { db, transaction } from "@/server/database/client";
import { hashToken } from "@/server/tokens";
import type { ByToken } from "../schema";

export function previewInvitation(token: string): Promise<InvitationPreview | null> {
  return findInvitation(db(), token, new Date());
}

/** The slug of the invitation's workspace if the user is in it, even once the link has run out. */
export async function joinedWorkspace(userId: string, token: string): Promise<string | null> {
  const invitation = await db().invitation.findFirst({
    where: { tokenHash: hashToken(token), workspace: { members: { some: { userId } } } },
    select: { workspace: { select: { slug: true } } },
  });
  return invitation?.workspace.slug ?? null;
}

export async function acceptInvitation(
  { userId, clock }: UserCaller,
  { token }: ByToken,
): Promise<{ workspaceSlug: string }> {
  const user = await db().user.findUniqueOrThrow({ where: { id: userId } });
  const { workspaceSlug } = await transaction((tx) => redeemInvitation(tx, token, user, clock()));
  return { workspaceSlug };
}
