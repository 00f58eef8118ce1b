import { can } from "@/access/roles";
import type { Task } from "@/generated/prisma/client";
import type { Database } from "@/server/database/client";

/** False while the task's owner has left, is a viewer, or has an account that is disabled. */
export async function ownerMayRun(tx: Database, { workspaceId, ownerId: userId }: Task): Promise<boolean> {
  const owner = await tx.member.findFirst({
    where: { workspaceId, userId, removedAt: null, user: { disabledAt: null } },
  });
  return owner !== null && can(owner, "task:run");
}
