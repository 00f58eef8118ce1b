import type { Conversation, Prisma, Topic } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import type { Database } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import { type Actor, authorize } from "./actor";
import { can } from "./roles";

/** A topic's conversation is seen by the topic's present members, and any other by its creator. Admins are no exception. */
export function visibleTo({
  workspaceId,
  userId,
}: Pick<Actor, "workspaceId" | "userId">): Prisma.ConversationWhereInput {
  const readers = [{ topicId: null, creatorId: userId }, { topic: { members: { some: { userId } } } }];
  return { workspaceId, deletedAt: null, OR: readers };
}

export async function loadConversation(tx: Database, actor: Actor, id: string, field?: string): Promise<Conversation> {
  const conversation = await tx.conversation.findFirst({ where: { id: asUuid(id), ...visibleTo(actor) } });
  if (!conversation) throw new AppError("not_found", "conversations.errors.notFound", { field });
  return conversation;
}

export async function visibleAmong(tx: Database, actor: Actor, ids: (string | null)[]): Promise<Set<string | null>> {
  const known = [...new Set(ids.filter((id) => id !== null))];
  if (known.length === 0) return new Set();
  const visible = await tx.conversation.findMany({
    where: { id: { in: known }, ...visibleTo(actor) },
    select: { id: true },
  });
  return new Set(visible.map(({ id }) => id));
}

/** For a topic that the actor can see. Once its owner has gone, any member who may write manages it. */
export function managesTopic(actor: Actor, { ownerId }: Pick<Topic, "ownerId">): boolean {
  return can(actor, "topic:manage", ownerId ?? actor.userId);
}

/** Whether the actor may delete a conversation that they can see. */
export function mayDelete(actor: Actor, { creatorId }: Conversation, topic?: Topic | null): boolean {
  return can(actor, "conversation:manage", creatorId) || (topic != null && managesTopic(actor, topic));
}

export async function loadToDelete(tx: Database, actor: Actor, id: string): Promise<Conversation> {
  const conversation = await loadConversation(tx, actor, id);
  const topic = conversation.topicId ? await loadTopic(tx, actor, conversation.topicId) : null;
  if (!mayDelete(actor, conversation, topic))
    authorize(actor, "conversation:manage", { ownerId: conversation.creatorId });
  return conversation;
}

/** Nothing new starts or goes in a conversation whose topic is archived. */
export async function refuseArchived(tx: Database, conversationId: string): Promise<void> {
  const where = { id: conversationId, topic: { archivedAt: { not: null } } };
  if ((await tx.conversation.count({ where })) > 0)
    throw new AppError("conflict", "conversations.topics.errors.archived");
}

/** What is in a topic is seen by its members only. */
export function topicsOf({ workspaceId, userId }: Actor): Prisma.TopicWhereInput {
  return { workspaceId, members: { some: { userId } } };
}

export async function loadTopic(tx: Database, actor: Actor, id: string, field?: string): Promise<Topic> {
  const topic = await tx.topic.findFirst({ where: { id: asUuid(id), ...topicsOf(actor) } });
  if (!topic) throw new AppError("not_found", "conversations.topics.errors.notFound", { field });
  return topic;
}

export async function visibleTopicsAmong(
  tx: Database,
  actor: Actor,
  ids: (string | null)[],
): Promise<Set<string | null>> {
  const known = [...new Set(ids.filter((id) => id !== null))];
  if (known.length === 0) return new Set();
  const visible = await tx.topic.findMany({ where: { id: { in: known }, ...topicsOf(actor) }, select: { id: true } });
  return new Set(visible.map(({ id }) => id));
}

/** Checks that something new may be put in the topic. */
export async function resolveTopicId(
  tx: Database,
  actor: Actor,
  id: string | null | undefined,
  field: string,
): Promise<string | null> {
  if (id == null) return null;
  const topic = await loadTopic(tx, actor, id, field);
  if (topic.archivedAt) throw new AppError("conflict", "conversations.topics.errors.archived", { field });
  return topic.id;
}
