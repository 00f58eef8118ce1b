import type { Actor } from "@/access/actor";
import { managesTopic } from "@/access/conversations";
import type { Conversation } from "@/generated/prisma/client";
import type { Database, Transaction } from "@/server/database/client";
import { isOpen, type Plan } from "../plan";
import { findRequesters } from "./requests";

/**
 * Whether someone who sees the conversation may cancel other people's plans in it, so that one whose asker is away
 * doesn't hold everyone up. In a topic, those who manage the topic may.
 */
export async function mayCancelOthers(tx: Database, actor: Actor, { topicId }: Conversation): Promise<boolean> {
  if (!topicId) return true;
  const topic = await tx.topic.findUnique({ where: { id: topicId }, select: { ownerId: true } });
  return topic !== null && managesTopic(actor, topic);
}

/** Whether the actor may put another plan in the place of all that is open or asked for. */
export async function mayCancelAll(
  tx: Transaction,
  actor: Actor,
  conversation: Conversation,
  latest: Plan | null,
): Promise<boolean> {
  const askers = [
    ...(await findRequesters(tx, conversation.id)),
    ...(latest && isOpen(latest) ? [latest.askerId] : []),
  ];
  return askers.every((userId) => userId === actor.userId) || mayCancelOthers(tx, actor, conversation);
}
