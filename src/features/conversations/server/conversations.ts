import { type Actor, authorize } from "@/access/actor";
import { loadConversation, mayDelete, resolveTopicId, topicsOf } from "@/access/conversations";
import { resolveAgentId } from "@/features/agents/server/agents";
import type { Conversation } from "@/generated/prisma/client";
import type { ById, Page } from "@/lib/schemas";
import { db } from "@/server/database/client";
import { numericCursor, toPage } from "@/server/database/queries";
import { viewFields } from "@/server/database/view-fields";
import { checkName } from "@/server/limits";
import {
  type ConversationView,
  conversationViewSchema,
  type ListConversations,
  type NewConversation,
  type UpdateConversation,
} from "../schema";
import { findConversations } from "./find";
import { latestConversations } from "./latest";

export async function createConversation(actor: Actor, input: NewConversation): Promise<ConversationView> {
  authorize(actor, "chat");
  checkName("title", input.title);
  const conversation = await db().conversation.create({
    data: {
      workspaceId: actor.workspaceId,
      creatorId: actor.userId,
      title: input.title,
      agentId: await resolveAgentId(db(), actor, input.agentId),
      topicId: await resolveTopicId(db(), actor, input.topicId, "topicId"),
    },
  });
  return toView(actor, conversation);
}

export async function getConversation(actor: Actor, { id }: ById): Promise<ConversationView> {
  return toView(actor, await loadConversation(db(), actor, id));
}

/** Anyone who can write in it may switch its agent, from the next message on. Only its creator may rename it. */
export async function updateConversation(actor: Actor, input: UpdateConversation): Promise<ConversationView> {
  const { id, creatorId } = await loadConversation(db(), actor, input.id);
  authorize(actor, input.title === undefined ? "chat" : "conversation:manage", { ownerId: creatorId });
  checkName("title", input.title);
  const agentId = input.agentId === undefined ? undefined : await resolveAgentId(db(), actor, input.agentId);
  await db().conversation.updateMany({ where: { id }, data: { title: input.title, agentId } });
  return getConversation(actor, { id });
}

export async function listConversations(actor: Actor, input: ListConversations): Promise<Page<ConversationView>> {
  const { items, nextCursor } = input.search
    ? await pageOfMatches(actor, input.search, input)
    : await latestConversations(actor, input);
  return { items: items.map(await viewer(actor, items)), nextCursor };
}

async function pageOfMatches(
  actor: Actor,
  search: string,
  { limit, cursor, topicId, mine }: ListConversations,
): Promise<Page<Conversation>> {
  const skip = numericCursor(cursor) ?? 0;
  const found = await findConversations(actor, { search, topicId, mine, skip, take: limit + 1 });
  return toPage(found, limit, () => String(skip + limit));
}

async function toView(actor: Actor, conversation: Conversation): Promise<ConversationView> {
  return (await viewer(actor, [conversation]))(conversation);
}

async function viewer(
  actor: Actor,
  conversations: Conversation[],
): Promise<(conversation: Conversation) => ConversationView> {
  const ids = [...new Set(conversations.flatMap(({ topicId }) => topicId ?? []))];
  const topics = ids.length > 0 ? await db().topic.findMany({ where: { id: { in: ids }, ...topicsOf(actor) } }) : [];
  return (conversation) => {
    const topic = topics.find(({ id }) => id === conversation.topicId);
    return {
      ...viewFields(conversationViewSchema, conversation),
      topicName: topic?.name ?? null,
      archived: topic?.archivedAt != null,
      mayDelete: mayDelete(actor, conversation, topic),
    };
  };
}
