import type { Actor } from "@/access/actor";
import { loadConversation, loadTopic, resolveTopicId, visibleTo } from "@/access/conversations";
import type { Chat, Prisma, Task } from "@/generated/prisma/client";
import type { LockedTx } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import { type Database, db, type Transaction } from "@/server/database/client";
import type { TargetInput } from "../settings";

const TARGET_FIELDS = ["targetMode", "conversationId", "topicId", "chatId"] as const;
export type StoredTarget = Pick<Task, (typeof TARGET_FIELDS)[number]>;
type Place = { conversationId?: string | null; topicId?: string | null };

export const DEFAULT_TARGET: StoredTarget = { targetMode: "new", conversationId: null, topicId: null, chatId: null };

/** `present` is where the task runs now. A `channel` target that names no place looks for its chat there. */
export async function resolveTarget(
  tx: LockedTx,
  owner: Actor,
  target: TargetInput,
  present: Place = {},
): Promise<StoredTarget> {
  switch (target.mode) {
    case "new": {
      const topicId = await resolveTopicId(tx, owner, target.topicId, "target.topicId");
      return { ...DEFAULT_TARGET, topicId };
    }
    case "fixed": {
      const field = "target.conversationId";
      const conversation = await loadConversation(tx, owner, target.conversationId ?? "", field);
      if (conversation.creatorId !== owner.userId)
        throw new AppError("invalid", "conversations.errors.notYours", { field });
      await resolveTopicId(tx, owner, conversation.topicId, field);
      return { ...DEFAULT_TARGET, targetMode: "fixed", conversationId: conversation.id };
    }
    case "channel": {
      const chat = await chatAt(tx, owner, target.conversationId || target.topicId ? target : present);
      if (!chat) throw new AppError("invalid", "channels.errors.notBound", { field: "target.mode" });
      await resolveTopicId(tx, owner, chat.topicId, "target.mode");
      return { ...DEFAULT_TARGET, targetMode: "channel", conversationId: chat.conversationId, chatId: chat.id };
    }
  }
}

/** What to store for an edit, or null if the task already has that target. */
export async function changedTarget(
  tx: LockedTx,
  owner: Actor,
  task: Task,
  target: TargetInput,
): Promise<StoredTarget | null> {
  if (isCurrentTarget(task, target)) return null;
  // A chat may have moved to a new conversation since the task was read.
  const resolved = await resolveTarget(tx, owner, target, task);
  return TARGET_FIELDS.every((field) => resolved[field] === task[field]) ? null : resolved;
}

function isCurrentTarget(task: Task, target: TargetInput): boolean {
  if (target.mode !== task.targetMode) return false;
  if (target.mode === "new") return (target.topicId?.toLowerCase() ?? null) === task.topicId;
  if (target.mode === "channel" && !target.conversationId) return !target.topicId;
  return (target.conversationId?.toLowerCase() ?? null) === task.conversationId;
}

/** The target of a task made in this conversation, if it belongs to a chat that the owner still has. */
export async function chatTargetIn(owner: Actor, conversationId: string): Promise<TargetInput | undefined> {
  const count = await db().chat.count({
    where: { conversations: { some: { id: conversationId } }, ...chatsOf(owner) },
  });
  return count > 0 ? { mode: "channel", conversationId } : undefined;
}

/** A group is had by its topic's members, and a direct chat by whoever's conversation it is bound to now. */
function chatsOf(owner: Actor): Prisma.ChatWhereInput {
  return { conversation: visibleTo(owner) };
}

async function chatAt(tx: Transaction, owner: Actor, place: Place): Promise<Chat | null> {
  const find = (where: Prisma.ChatWhereInput): Promise<Chat | null> =>
    tx.chat.findFirst({ where: { ...where, ...chatsOf(owner) } });
  if (place.conversationId) {
    const { chatId, topicId } = await loadConversation(tx, owner, place.conversationId, "target.conversationId");
    if (chatId) return find({ id: chatId });
    return topicId ? find({ topicId }) : null;
  }
  return place.topicId ? find({ topicId: (await loadTopic(tx, owner, place.topicId, "target.topicId")).id }) : null;
}

export async function mayUseTopic(tx: Database, userId: string, topicId: string | null): Promise<boolean> {
  return !topicId || (await tx.topicMember.count({ where: { topicId, userId, topic: { archivedAt: null } } })) > 0;
}

/** The topic that the task's runs go in, whether in new conversations or in one that it keeps. */
export async function topicOf(tx: Database, task: Task): Promise<string | null> {
  const home = task.conversationId ? await tx.conversation.findUnique({ where: { id: task.conversationId } }) : task;
  return home?.topicId ?? null;
}

const LOSS_ERRORS = {
  targetGone: ["tasks.errors.targetGone", "target.conversationId"],
  chatLost: ["bots.errors.chatLost", "target.mode"],
  topicLost: ["tasks.errors.topicLost", "target.topicId"],
} as const;

/** Why a task has nowhere left to run, or null if it has somewhere. */
export async function lostTarget(tx: Database, task: Task): Promise<keyof typeof LOSS_ERRORS | null> {
  if (task.targetMode === "fixed" && !task.conversationId) return "targetGone";
  if (task.targetMode === "channel" && !(task.chatId && task.conversationId)) return "chatLost";
  return (await mayUseTopic(tx, task.ownerId, await topicOf(tx, task))) ? null : "topicLost";
}

export async function checkTarget(tx: Transaction, task: Task): Promise<void> {
  const lost = await lostTarget(tx, task);
  if (!lost) return;
  const [key, field] = LOSS_ERRORS[lost];
  throw new AppError("conflict", key, { field });
}
