import type { Actor } from "@/access/actor";
import type { Role } from "@/access/roles";
import { db } from "@/server/database/client";

type Caller = {
  user: { id: string; name: string; email: string; timezone: string };
  workspace: { id: string; name: string; slug: string };
  role: Role;
};

/** Only the actor's own workspace, since a key must not tell of its holder's others. */
export async function describeCaller({ userId, workspaceId, name, timezone, role }: Actor): Promise<Caller> {
  const { user, workspace } = await db().member.findUniqueOrThrow({
    where: { workspaceId_userId: { workspaceId, userId } },
    select: { user: { select: { email: true } }, workspace: { select: { id: true, name: true, slug: true } } },
  });
  return { user: { id: userId, name, email: user.email, timezone }, workspace, role };
}
