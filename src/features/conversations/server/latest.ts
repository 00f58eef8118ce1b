import type { Actor } from "@/access/actor";
import { visibleTo } from "@/access/conversations";
import { type Conversation, Prisma } from "@/generated/prisma/client";
import type { Page } from "@/lib/schemas";
import { db } from "@/server/database/client";
import { allOf, asUuid, newestBySql } from "@/server/database/queries";
import type { ListConversations } from "../schema";

const { sql } = Prisma;

/**
 * Merges the heads of the member's own conversations and of each of their topics, so it reads nobody else's, however
 * few of the workspace's they may see. That only narrows: `visibleTo` decides.
 */
export function latestConversations(
  actor: Actor,
  { topicId, mine, ...request }: ListConversations,
): Promise<Page<Conversation>> {
  const isOwn = sql`creator_id = ${actor.userId}::uuid`;
  const topics = sql`
    SELECT topic_id FROM topic_members WHERE ${allOf(
      sql`workspace_id = ${actor.workspaceId}::uuid AND user_id = ${actor.userId}::uuid`,
      topicId && sql`topic_id = ${asUuid(topicId)}::uuid`,
    )}`;
  return newestBySql(
    sql`last_message_at`,
    request,
    (head) => {
      const own = sql`
        SELECT head.* FROM agents agent, LATERAL (${head(sql`
          conversations WHERE agent_id = agent.id AND ${isOwn} AND (topic_id IS NULL OR topic_id IN (${topics}))`)}) head
        WHERE agent.workspace_id = ${actor.workspaceId}::uuid`;
      const shared = sql`
        SELECT head.* FROM (${topics}) topic,
          LATERAL (${head(sql`conversations WHERE ${allOf(sql`topic_id = topic.topic_id`, mine && isOwn)}`)}) head`;
      if (topicId) return [shared];
      return mine ? [own] : [own, shared];
    },
    (where) => db().conversation.findMany({ where: { ...where, ...visibleTo(actor) } }),
  );
}
