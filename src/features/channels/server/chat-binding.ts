import type { Chat, Conversation, Prisma } from "@/generated/prisma/client";
import { amendQueued } from "@/ledger/amend";
import { autoPause } from "@/ledger/auto-pause";
import type { LockedTx } from "@/ledger/lock";

// A task with the target `channel` keeps its chat's current conversation, so that the engine needs no look-up. These
// keep the two in step.

/** Makes it the chat's current conversation. The chat's tasks follow, with their runs that have not started. */
export async function bindChat(tx: LockedTx, chat: Chat, conversation: Conversation): Promise<void> {
  const { id: conversationId, creatorId, topicId, title } = conversation;
  await tx.conversation.update({ where: { id: conversationId }, data: { chatId: chat.id, title: title ?? chat.name } });
  await tx.chat.update({ where: { id: chat.id }, data: { conversationId, topicId } });
  // A direct chat may still have tasks of a member to whom its account was once linked.
  const tasks = { chatId: chat.id, targetMode: "channel", ownerId: chat.isGroup ? undefined : creatorId } as const;
  await tx.task.updateMany({ where: tasks, data: { conversationId } });
  await amendQueued(tx, tasks, { conversationId });
}

/** For `/new`: a chat that was bound to `previous` moves on to `next`, unless that would take it out of its topic. */
export async function moveChatOn(tx: LockedTx, previous: Conversation, next: Conversation): Promise<void> {
  const chat = await tx.chat.findUnique({ where: { conversationId: previous.id } });
  if (chat && chat.topicId === next.topicId) await bindChat(tx, chat, next);
}

/** Leaves the chats with no conversation, and pauses the tasks that posted there. */
export async function releaseChats(tx: LockedTx, chats: Prisma.ChatWhereInput, now: Date): Promise<void> {
  const ids = (await tx.chat.findMany({ where: chats, select: { id: true } })).map(({ id }) => id);
  const tasks = {
    chatId: { in: ids },
    targetMode: "channel",
    conversationId: { not: null },
  } satisfies Prisma.TaskWhereInput;
  await autoPause(tx, tasks, { code: "chatLost" }, now);
  await tx.task.updateMany({ where: tasks, data: { conversationId: null } });
  await tx.chatVisit.deleteMany({ where: { chatId: { in: ids } } });
  await tx.chat.updateMany({ where: { id: { in: ids } }, data: { conversationId: null } });
}
