import type { Actor } from "@/access/actor";
import { visibleTo } from "@/access/conversations";
import type { Conversation, Prisma } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import { asUuid, inOrderOf } from "@/server/database/queries";
import { longTextWithWords, named, withWords } from "@/server/database/search";
import { findIds, type Pass } from "@/server/search-index/find";

type Wanted = { search: string; topicId?: string | null; mine?: boolean; skip?: number; take: number };

/** Those with just this title, then those whose title has every word, then those where one message has. */
export async function findConversations(
  actor: Actor,
  { search, topicId, mine, skip = 0, take }: Wanted,
): Promise<Conversation[]> {
  const filter = { topicId: topicId ? asUuid(topicId) : undefined, creatorId: mine ? actor.userId : undefined };
  const allowed = { AND: [visibleTo(actor), filter] };
  const titled =
    (match: Prisma.ConversationSearchWhereInput | undefined): Pass["check"] =>
    (ids) =>
      db().conversation.findMany({ where: { id: { in: ids }, ...allowed, search: match }, select: { id: true } });
  const said: Pass["check"] = async (ids) => {
    const messages = await db().message.findMany({
      where: { id: { in: ids }, conversation: allowed, search: longTextWithWords(search) },
      select: { id: true, conversationId: true },
    });
    return messages.map(({ id, conversationId }) => ({ id, targetId: conversationId }));
  };
  const passes: Pass[] = [
    { kind: "title", isExact: true, check: titled(named(search)) },
    { kind: "title", check: titled(withWords("name", search)) },
    { kind: "message", check: said },
  ];
  const ids = (await findIds({ ...actor, topicId: filter.topicId, mine }, search, passes, skip + take)).slice(skip);
  return inOrderOf(ids, (where) => db().conversation.findMany({ where }));
}
