import { type Actor, authorize, findActor } from "@/access/actor";
import { loadConversation } from "@/access/conversations";
import type { Locale } from "@/i18n/locales";
import { AppError } from "@/lib/errors";
import type { Database } from "@/server/database/client";
import { db } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";

/** What a sandbox belongs to. */
export type Home = { topicId: string } | { conversationId: string };

export async function reach(tx: Database, actor: Actor, conversationId: string): Promise<Home> {
  const { id, topicId } = await loadConversation(tx, actor, conversationId);
  return topicId ? { topicId } : { conversationId: id };
}

export async function reachToWrite(tx: Database, actor: Actor, conversationId: string): Promise<Home> {
  const home = await reach(tx, actor, conversationId);
  authorize(actor, "chat");
  return home;
}

/** For a route that names a conversation and no workspace. */
export async function actorAt(conversationId: string, userId: string, locale: Locale): Promise<Actor> {
  const conversation = await db().conversation.findUnique({ where: { id: asUuid(conversationId) } });
  const actor = conversation && (await findActor({ userId, workspaceId: conversation.workspaceId }, locale));
  if (!actor) throw new AppError("not_found", "conversations.errors.notFound");
  return actor;
}
