import type { Actor } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { loadConversation, loadToDelete } from "@/access/conversations";
import type { TaskNames } from "@/features/channels/schema";
import { bindChat } from "@/features/channels/server/chat-binding";
import { rehomeHeartbeat } from "@/features/tasks/server/transitions";
import { Prisma } from "@/generated/prisma/client";
import { autoPause } from "@/ledger/auto-pause";
import { cancelOpenRuns } from "@/ledger/cancel";
import { eraseFromConversation } from "@/ledger/erase";
import { changeQueue, type LockedTx, withQueue } from "@/ledger/lock";
import { removeInBackground, removeInSlices } from "@/ledger/remove";
import type { ById } from "@/lib/schemas";
import { byIndex, eachSlice, inSlices } from "@/server/database/bulk";
import { db, transaction } from "@/server/database/client";
import { log } from "@/server/log";
import type { DeletedConversation } from "../schema";

const NAMES_SHOWN = 5;
/** With this many messages, nobody is kept waiting for its removal. */
const LONG = 1000;
const RUNS_AT_ONCE = 1000;
const GONE = { code: "conversationDeleted" } as const;

/** The tasks that deleting the conversation would pause. */
export async function tasksFixedTo(actor: Actor, { id }: ById): Promise<TaskNames> {
  const conversation = await loadConversation(db(), actor, id);
  const where: Prisma.TaskWhereInput = {
    conversationId: conversation.id,
    targetMode: "fixed",
    isHeartbeat: false,
    status: { in: ["active", "paused"] },
  };
  const [count, tasks] = await Promise.all([
    db().task.count({ where }),
    db().task.findMany({ where, select: { name: true }, orderBy: { id: "asc" }, take: NAMES_SHOWN }),
  ]);
  return { count, names: tasks.map(({ name }) => name) };
}

/**
 * Hides it at once, and removes everything that was said in it, a long one in the background. Its runs stay in their
 * tasks' histories, without their output.
 */
export async function deleteConversation(caller: Caller, input: ById): Promise<DeletedConversation> {
  const deleted = await hideConversation(caller, input);
  const some = { where: { conversationId: deleted.id }, take: LONG };
  const isLong = (await db().message.count({ ...some, orderBy: { position: "asc" } })) === LONG;
  const removing = removeInBackground(deleted.id, () => removeConversations([deleted.id]));
  if (!isLong) await removing;
  return deleted;
}

/** Nothing more can happen in it. Upkeep removes it, unless the caller does so first. */
export async function hideConversation(caller: Caller, { id }: ById): Promise<DeletedConversation> {
  const now = caller.clock();
  const { id: conversationId, topicId } = await loadToDelete(db(), caller, id);
  return changeQueue(async (tx) => {
    await replaceInChat(tx, conversationId);
    await cancelOpenRuns(tx, { conversationId }, GONE, now);
    await rehomeHeartbeat(tx, conversationId);
    const pausedTasks = await autoPause(tx, { conversationId }, { code: "targetGone" }, now);
    await tx.task.updateMany({ where: { conversationId }, data: { conversationId: null } });
    const where = { id: conversationId, deletedAt: null };
    const { count } = await tx.conversation.updateMany({ where, data: { deletedAt: now, chatId: null } });
    const topics = topicId && count > 0 ? await tx.topic.findMany({ where: { id: topicId } }) : [];
    await recordAudit(tx, caller, "topic.conversationDeleted", topics);
    return { id: conversationId, pausedTasks };
  });
}

/** A chat that is bound to the conversation goes on in an empty one, and so do the tasks that post there. */
async function replaceInChat(tx: LockedTx, conversationId: string): Promise<void> {
  const chat = await tx.chat.findUnique({ where: { conversationId }, include: { conversation: true } });
  if (!chat?.conversation) return;
  const { workspaceId, agentId, topicId, creatorId } = chat.conversation;
  await bindChat(tx, chat, await tx.conversation.create({ data: { workspaceId, agentId, topicId, creatorId } }));
}

/** Removes the hidden ones, such as those that a server left half done. */
export async function removeHiddenConversations(): Promise<void> {
  await inSlices(async (take) => {
    const where = { deletedAt: { not: null } };
    const hidden = await db().conversation.findMany({
      where,
      select: { id: true },
      orderBy: { deletedAt: "asc" },
      take,
    });
    if (hidden.length > 0) await removeConversations(hidden.map(({ id }) => id));
    return hidden.length;
  });
}

async function removeConversations(ids: string[]): Promise<void> {
  const inThem = Prisma.sql`conversation_id = ANY(${ids}::uuid[])`;
  // In case one was being queued as the conversation was hidden.
  await withQueue((tx) => cancelOpenRuns(tx, { conversationId: { in: ids } }, GONE, new Date()));
  await removeInSlices("messages", inThem);
  for (;;) {
    const runs = await byIndex((tx) => tx.$queryRaw<ById[]>`SELECT id FROM runs WHERE ${inThem} LIMIT ${RUNS_AT_ONCE}`);
    if (runs.length === 0) break;
    const runIds = runs.map(({ id }) => id);
    await removeInSlices("run_steps", Prisma.sql`run_id = ANY(${runIds}::uuid[])`);
    await eachSlice(runIds, (slice) => transaction((tx) => eraseFromConversation(tx, slice)));
  }
  await removeInSlices("conversations", Prisma.sql`id = ANY(${ids}::uuid[])`);
  log.info({ ids }, "Removed a deleted conversation");
}
