import type { Actor } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import { resolveAgentId } from "@/features/agents/server/agents";
import { bindChat, releaseChats } from "@/features/channels/server/chat-binding";
import type { Chat, Conversation, Topic } from "@/generated/prisma/client";
import type { LockedTx } from "@/ledger/lock";
import type { Transaction } from "@/server/database/client";
import type { PendingMessage } from "./events";

type JoinedChat = { chatId: string; conversationId: string; agentId: string; isArchived: boolean };

/**
 * Gives a linked sender their place in the chat's conversation, making whatever is missing. It is safe to repeat.
 */
export async function joinChat(tx: LockedTx, actor: Actor, event: PendingMessage, now: Date): Promise<JoinedChat> {
  const { workspaceId, userId } = actor;
  const chat = await recordChat(tx, actor, event);
  const topic = chat.isGroup ? await joinTopic(tx, actor, chat, event.message.sender.id) : null;
  const agentId = await resolveAgentId(tx, actor, event.channel.agentId ?? undefined);

  let { conversation } = chat;
  if (conversation && !topic && conversation.creatorId !== userId) {
    await releaseChats(tx, { id: chat.id }, now);
    conversation = null;
  }
  if (!conversation) {
    conversation = await tx.conversation.create({
      data: { workspaceId, creatorId: userId, agentId, topicId: topic?.id },
    });
    await bindChat(tx, chat, conversation);
  } else if (conversation.agentId !== agentId) {
    await tx.conversation.update({ where: { id: conversation.id }, data: { agentId } });
  }
  return { chatId: chat.id, conversationId: conversation.id, agentId, isArchived: Boolean(topic?.archivedAt) };
}

export async function recordLastSpoke(
  tx: Transaction,
  actor: Actor,
  { chatId, agentId }: JoinedChat,
  now: Date,
): Promise<void> {
  const visit = { userId: actor.userId, agentId, chatId };
  await tx.chatVisit.upsert({
    where: { userId_agentId_chatId: visit },
    create: { ...visit, workspaceId: actor.workspaceId, spokeAt: now },
    update: { spokeAt: now },
  });
}

async function recordChat(
  tx: Transaction,
  { userId }: Actor,
  { channel: { id: channelId }, message: { chat, sender } }: PendingMessage,
): Promise<Chat & { conversation: Conversation | null; topic: Topic | null }> {
  // It throws if the link has just been removed, and the event is then handled afresh.
  await tx.chatUser.update({
    where: { channelId_externalId: { channelId, externalId: sender.id }, userId },
    data: { name: sender.name },
  });
  const key = { channelId, externalId: chat.id };
  return tx.chat.upsert({
    where: { channelId_externalId: key },
    create: { ...key, name: chat.name, isGroup: chat.isGroup, personId: chat.isGroup ? null : sender.id },
    update: { name: chat.name },
    include: { conversation: true, topic: true },
  });
}

async function joinTopic(
  tx: Transaction,
  actor: Actor,
  chat: Chat & { topic: Topic | null },
  chatAccountId: string,
): Promise<Topic> {
  const { workspaceId, userId } = actor;
  const topic = chat.topic ?? (await tx.topic.create({ data: { workspaceId, ownerId: userId, name: chat.name } }));
  const { count } = await tx.topicMember.createMany({
    data: { topicId: topic.id, workspaceId, userId },
    skipDuplicates: true,
  });
  if (count > 0) await recordAudit(tx, actor, chat.topic ? "topic.joined" : "topic.created", [topic]);
  await tx.topicMember.updateMany({ where: { topicId: topic.id, userId }, data: { chatAccountId } });
  return topic;
}
