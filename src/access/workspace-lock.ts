import { AppError } from "@/lib/errors";
import type { Transaction } from "@/server/database/client";
import type { Actor } from "./actor";

/**
 * Makes changes to one workspace's members and settings take turns, until the transaction ends. This kind of lock lets
 * other rows still be added to the workspace.
 */
export async function lockWorkspace(tx: Transaction, workspaceId: string): Promise<void> {
  await tx.$executeRaw`SELECT FROM workspaces WHERE id = ${workspaceId}::uuid FOR NO KEY UPDATE`;
}

/** Takes that lock and reads the actor's role again, since it may have changed while the request waited. */
export async function lockedActor(tx: Transaction, actor: Actor): Promise<Actor> {
  const { workspaceId, userId } = actor;
  await lockWorkspace(tx, workspaceId);
  const member = await tx.member.findUnique({ where: { workspaceId_userId: { workspaceId, userId } } });
  if (!member || member.removedAt) throw new AppError("not_found", "team.errors.workspaceNotFound");
  return { ...actor, role: member.role };
}
