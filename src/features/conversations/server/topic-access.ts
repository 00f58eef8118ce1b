import type { Actor } from "@/access/actor";
import { managesTopic, topicsOf, visibleTopicsAmong } from "@/access/conversations";
import { can, ROLES, rolesThatMay } from "@/access/roles";
import type { Prisma, Topic } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import type { Database, Transaction } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";

/** The members of a topic who manage it, or would once its owner had gone. */
export const POSSIBLE_MANAGERS: Prisma.TopicMemberWhereInput = {
  member: {
    role: { in: ROLES.filter((role) => can({ userId: "", role }, "topic:manage")) },
    user: { disabledAt: null },
  },
};

/** The actor's own and, for an admin, those that no member can manage. That shows them nothing of what is inside. */
export function knownTopics(actor: Actor): Prisma.TopicWhereInput {
  if (!rolesThatMay("topic:manage").includes(actor.role)) return topicsOf(actor);
  return { workspaceId: actor.workspaceId, OR: [topicsOf(actor), { members: { none: POSSIBLE_MANAGERS } }] };
}

/** The tasks that post into a topic, in new conversations or in a fixed one. */
export function tasksIn(topicId: string): Prisma.TaskWhereInput {
  return { OR: [{ topicId }, { conversation: { topicId } }] };
}

export async function loadKnownTopic(tx: Database, actor: Actor, id: string): Promise<Topic> {
  const topic = await tx.topic.findFirst({ where: { id: asUuid(id), ...knownTopics(actor) } });
  if (!topic) throw new AppError("not_found", "conversations.topics.errors.notFound");
  return topic;
}

export function authorizeManaging(actor: Actor, topic: Topic): void {
  if (!managesTopic(actor, topic)) throw new AppError("forbidden", "errors.forbidden");
}

/** An admin outside the topic who chose its members could let themselves in, or someone who reads it to them. */
export async function authorizeChoosingMembers(tx: Transaction, actor: Actor, topic: Topic): Promise<void> {
  authorizeManaging(actor, topic);
  const joined = await visibleTopicsAmong(tx, actor, [topic.id]);
  if (!joined.has(topic.id)) throw new AppError("forbidden", "conversations.topics.errors.outsider");
}
