import type { Actor } from "@/access/actor";
import { topicsOf, visibleAmong, visibleTo } from "@/access/conversations";
import type { ById } from "@/lib/schemas";
import { db } from "@/server/database/client";
import type { Recipients } from "../schema";
import { loadChannel } from "./load";

const MAX_RECIPIENTS = 1000;

/** The chats that the actor is in, and the linked accounts of the actor and of those who share a group with them. */
export async function listRecipients(actor: Actor, { id }: ById): Promise<Recipients> {
  const { id: channelId } = await loadChannel(db(), actor, id);
  const firstByName = { orderBy: { name: "asc" }, take: MAX_RECIPIENTS } as const;
  const chats = await db().chat.findMany({
    where: { channelId, OR: [{ conversation: visibleTo(actor) }, { topic: topicsOf(actor) }] },
    ...firstByName,
  });
  const [visible, groupMembers] = await Promise.all([
    visibleAmong(
      db(),
      actor,
      chats.map((chat) => chat.conversationId),
    ),
    db().topicMember.findMany({
      where: { topicId: { in: chats.flatMap((chat) => chat.topicId ?? []) }, topic: topicsOf(actor) },
      select: { userId: true },
      distinct: "userId",
    }),
  ]);
  const users = await db().chatUser.findMany({
    where: { channelId, userId: { in: [actor.userId, ...groupMembers.map(({ userId }) => userId)] } },
    ...firstByName,
  });
  return {
    users: users.map(({ externalId, name }) => ({ id: externalId, name })),
    chats: chats.map(({ externalId, name, isGroup, conversationId }) => ({
      id: externalId,
      name,
      isGroup,
      conversationId: visible.has(conversationId) ? conversationId : null,
    })),
  };
}
