import type { Actor } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { loadConversation, loadToDelete } from "@/access/conversations";
import type { TaskNames } from "@/features/channels/schema";
import { bindChat } from "@/features/channels/server/chat-binding";
import { rehomeHeartbeat } from "@/features/tasks/server/transitions";
import type { Prisma } from "@/generated/prisma/client";
import { autoPause } from "@/ledger/auto-pause";
import { cancelOpenRuns } from "@/ledger/cancel";
import { eraseContent } from "@/ledger/erase";
import { changeQueue, type LockedTx } from "@/ledger/lock";
import type { ById } from "@/lib/schemas";
import { type Database, db } from "@/server/database/client";
import type { DeletedConversation } from "../schema";

const NAMES_SHOWN = 5;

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

/** Removes everything that was said in it. Its runs stay in their tasks' histories, without their output. */
export async function deleteConversation(caller: Caller, { id }: ById): Promise<DeletedConversation> {
  const now = caller.clock();
  const { id: conversationId, topicId } = await loadToDelete(db(), caller, id);

  // Once outside the queue's lock, so that under it there is only what came since.
  await eraseText(db(), conversationId);
  return changeQueue(async (tx) => {
    await replaceInChat(tx, conversationId);
    await cancelOpenRuns(tx, { conversationId }, { code: "conversationDeleted" }, now);
    await rehomeHeartbeat(tx, conversationId);
    const pausedTasks = await autoPause(tx, { conversationId }, { code: "targetGone" }, now);
    await eraseText(tx, conversationId);
    const { count } = await tx.conversation.deleteMany({ where: { id: conversationId } });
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

async function eraseText(tx: Database, conversationId: string): Promise<void> {
  const ended = { conversationId, finishedAt: { not: null } };
  await tx.inboxItem.deleteMany({ where: { run: ended } });
  await tx.approval.deleteMany({ where: { run: ended } });
  await eraseContent(tx, ended);
  await tx.message.deleteMany({ where: { conversationId, OR: [{ runId: null }, { run: ended }] } });
}
