import { type Actor, authorize } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { lockedActor } from "@/access/workspace-lock";
import { cancelOpenRuns } from "@/ledger/cancel";
import { deleteRuns } from "@/ledger/erase";
import { changeQueue, withQueue } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import type { Page, PageRequest } from "@/lib/schemas";
import { announceChange } from "@/server/changes";
import { db } from "@/server/database/client";
import { newestFirst } from "@/server/database/queries";
import { confirmsName } from "../rules";
import type { WorkspaceName } from "../schema";

const BATCH = 1000;

/**
 * Works in batches, so that no other workspace waits for the queue's lock or for the embedded database's one
 * connection. The owner goes last: if the server stops part-way, they can still reach what is left and delete again.
 */
export async function deleteWorkspace(caller: Caller, { name }: WorkspaceName): Promise<void> {
  const now = caller.clock();
  const { workspaceId } = caller;
  await removeOtherMembers(caller, name, now);
  announceChange(workspaceId);

  await stopTasks(workspaceId);
  await changeQueue((tx) => cancelOpenRuns(tx, { workspaceId }, { code: "ownerLeft" }, now));
  await deleteContents(workspaceId);

  await changeQueue(async (tx) => {
    await cancelOpenRuns(tx, { workspaceId }, { code: "ownerLeft" }, now);
    await tx.workspace.deleteMany({ where: { id: workspaceId } });
  });
}

function removeOtherMembers(actor: Actor, typedName: string, now: Date): Promise<void> {
  const { workspaceId, userId } = actor;
  return changeQueue(async (tx) => {
    authorize(await lockedActor(tx, actor), "workspace:delete");
    const { name } = await tx.workspace.findUniqueOrThrow({ where: { id: workspaceId } });
    if (!confirmsName(typedName, name)) throw new AppError("invalid", "team.errors.wrongName", { field: "name" });
    await cancelOpenRuns(tx, { workspaceId, startedAt: { not: null } }, { code: "ownerLeft" }, now);
    await tx.invitation.deleteMany({ where: { workspaceId } });
    await tx.member.deleteMany({ where: { workspaceId, userId: { not: userId } } });
  });
}

function stopTasks(workspaceId: string): Promise<void> {
  return inBatches(tasksOf(workspaceId), (id) =>
    withQueue(async (tx) => {
      const { count } = await tx.task.updateMany({
        where: { id, status: { not: "deleted" } },
        data: { status: "deleted", nextRunAt: null },
      });
      await tx.workspace.updateMany({ where: { id: workspaceId }, data: { taskCount: { decrement: count } } });
    }),
  );
}

/** In an order that leaves each row little to cascade to. */
async function deleteContents(workspaceId: string): Promise<void> {
  const { run, message, task, conversation, auditEvent, topic } = db();
  await inBatches(
    (request) =>
      newestFirst("scheduledFor", request, (page) =>
        run.findMany({ ...page, where: { ...page.where, workspaceId }, select: { id: true, scheduledFor: true } }),
      ),
    async (id) => {
      await message.deleteMany({ where: { runId: id } });
      await deleteRuns(db(), { id });
    },
  );
  await inBatches(tasksOf(workspaceId), (id) => task.deleteMany({ where: { id } }));
  await inBatches(
    (request) =>
      newestFirst("lastMessageAt", request, (page) =>
        conversation.findMany({
          ...page,
          where: { ...page.where, workspaceId },
          select: { id: true, lastMessageAt: true },
        }),
      ),
    (id) => conversation.deleteMany({ where: { id } }),
  );
  await auditEvent.deleteMany({ where: { workspaceId } });
  await topic.deleteMany({ where: { workspaceId } });
}

type ReadPage = (request: PageRequest) => Promise<Page<{ id: string }>>;

function tasksOf(workspaceId: string): ReadPage {
  return (request) =>
    newestFirst("createdAt", request, (page) =>
      db().task.findMany({ ...page, where: { ...page.where, workspaceId }, select: { id: true, createdAt: true } }),
    );
}

async function inBatches(read: ReadPage, work: (ids: { in: string[] }) => Promise<unknown>): Promise<void> {
  let cursor: string | null = null;
  do {
    const { items, nextCursor } = await read({ limit: BATCH, cursor });
    await work({ in: items.map(({ id }) => id) });
    cursor = nextCursor;
  } while (cursor);
}
