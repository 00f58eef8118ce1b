import { type Actor, authorize } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { lockedActor } from "@/access/workspace-lock";
import { OPEN_STATUSES } from "@/features/runs/statuses";
import { Prisma } from "@/generated/prisma/client";
import { cancelOpenRuns } from "@/ledger/cancel";
import { changeQueue } from "@/ledger/lock";
import { removeInBackground, removeInSlices } from "@/ledger/remove";
import { changeTasksInSlices } from "@/ledger/task-slices";
import { AppError } from "@/lib/errors";
import { announceChange } from "@/server/changes";
import { inSlices } from "@/server/database/bulk";
import { db } from "@/server/database/client";
import { log } from "@/server/log";
import { confirmsName } from "../rules";
import type { WorkspaceName } from "../schema";

/** With this many runs, nobody is kept waiting for its removal. */
const MANY = 1000;

/** Shuts everyone out and stops its tasks, and then removes it, a large one in the background. */
export async function deleteWorkspace(caller: Caller, { name }: WorkspaceName): Promise<void> {
  const now = caller.clock();
  const { workspaceId } = caller;
  await shutOut(caller, name, now);
  announceChange(workspaceId);
  const some = { where: { workspaceId }, take: MANY };
  const isLarge = (await db().run.count({ ...some, orderBy: { scheduledFor: "asc" } })) === MANY;
  await stopWork(workspaceId, now);
  const removing = removeInBackground(workspaceId, () => removeWorkspace(workspaceId, now));
  if (!isLarge) await removing;
}

/** For those that a server left half done. */
export async function removeDeletedWorkspaces(now: Date): Promise<void> {
  for (const { id } of await db().workspace.findMany({ where: { deletedAt: { not: null } }, select: { id: true } }))
    await removeInBackground(id, () => stopWork(id, now).then(() => removeWorkspace(id, now)));
}

function shutOut(actor: Actor, typedName: string, now: Date): Promise<void> {
  const { workspaceId } = actor;
  return changeQueue(async (tx) => {
    authorize(await lockedActor(tx, actor), "workspace:delete");
    const { name } = await tx.workspace.findUniqueOrThrow({ where: { id: workspaceId } });
    if (!confirmsName(typedName, name)) throw new AppError("invalid", "team.errors.wrongName", { field: "name" });
    await cancelOpenRuns(tx, { workspaceId, status: { in: ["running", "waiting"] } }, { code: "ownerLeft" }, now);
    await tx.invitation.deleteMany({ where: { workspaceId } });
    await tx.shareLink.deleteMany({ where: { workspaceId } });
    await tx.member.updateMany({ where: { workspaceId }, data: { removedAt: now } });
    await tx.workspace.update({ where: { id: workspaceId }, data: { deletedAt: now } });
  });
}

async function stopWork(workspaceId: string, now: Date): Promise<void> {
  await changeTasksInSlices({ workspaceId }, (tx, id) =>
    tx.task.updateMany({ where: { id, status: { not: "deleted" } }, data: { status: "deleted", nextRunAt: null } }),
  );
  await cancelAll(workspaceId, now);
}

async function cancelAll(workspaceId: string, now: Date): Promise<void> {
  await inSlices((take) =>
    changeQueue(async (tx) => {
      const where: Prisma.RunWhereInput = { workspaceId, status: { in: OPEN_STATUSES } };
      const open = await tx.run.findMany({ where, select: { id: true }, orderBy: { status: "asc" }, take });
      return cancelOpenRuns(tx, { id: { in: open.map(({ id }) => id) } }, { code: "ownerLeft" }, now);
    }),
  );
}

async function removeWorkspace(workspaceId: string, now: Date): Promise<void> {
  const inIt = Prisma.sql`workspace_id = ${workspaceId}::uuid`;
  await removeInSlices("channels", inIt, ["deliveries"]);
  await removeInSlices("runs", inIt, ["messages"]);
  // Before the agents, which can't go while these name them.
  await removeInSlices("tasks", inIt);
  await removeInSlices("conversations", inIt);
  await cancelAll(workspaceId, now);
  await removeInSlices("workspaces", Prisma.sql`id = ${workspaceId}::uuid`);
  log.info({ workspaceId }, "Removed a deleted workspace");
}
