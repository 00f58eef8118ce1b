import { type Actor, authorize, findActor } from "@/access/actor";
import { loadConversation } from "@/access/conversations";
import type { Locale } from "@/i18n/locales";
import { AppError } from "@/lib/errors";
import { type Database, db } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";

/** What a sandbox belongs to. */
export type SandboxScope = { topicId: string } | { conversationId: string };

export async function readableScope(tx: Database, actor: Actor, conversationId: string): Promise<SandboxScope> {
  const { id, topicId } = await loadConversation(tx, actor, conversationId);
  return topicId ? { topicId } : { conversationId: id };
}

export async function writableScope(tx: Database, actor: Actor, conversationId: string): Promise<SandboxScope> {
  const scope = await readableScope(tx, actor, conversationId);
  authorize(actor, "chat");
  return scope;
}

/** For a route that names a conversation and no workspace. */
export async function actorAt(conversationId: string, userId: string, locale: Locale): Promise<Actor> {
  const conversation = await db().conversation.findUnique({ where: { id: asUuid(conversationId) } });
  const actor = conversation && (await findActor({ userId, workspaceId: conversation.workspaceId }, locale));
  if (!actor) throw new AppError("not_found", "conversations.errors.notFound");
  return actor;
}
