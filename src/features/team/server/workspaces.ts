import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { UserCaller } from "@/access/caller";
import { createWorkspace, mayCreateWorkspaces } from "@/access/create-workspace";
import { lockedActor } from "@/access/workspace-lock";
import { AppError } from "@/lib/errors";
import { db, transaction } from "@/server/database/client";
import { checkName } from "@/server/limits";
import type { WorkspaceName } from "../schema";

export async function addWorkspace({ userId }: UserCaller, { name }: WorkspaceName): Promise<{ slug: string }> {
  const user = await db().user.findUniqueOrThrow({ where: { id: userId } });
  if (!mayCreateWorkspaces(user)) throw new AppError("forbidden", "team.errors.mayNotCreate");
  checkName("name", name);
  const { slug } = await transaction((tx) => createWorkspace(tx, userId, name));
  return { slug };
}

/** The slug stays, so that links keep working. */
export function renameWorkspace(actor: Actor, { name }: WorkspaceName): Promise<void> {
  return transaction(async (tx) => {
    authorize(await lockedActor(tx, actor), "workspace:rename");
    checkName("name", name);
    const { id, name: from } = await tx.workspace.findUniqueOrThrow({ where: { id: actor.workspaceId } });
    if (name === from) return;
    await tx.workspace.update({ where: { id }, data: { name } });
    await recordAudit(tx, actor, "workspace.renamed", [{ id, name }], { from });
  });
}
