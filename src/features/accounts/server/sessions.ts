import type { UserCaller } from "@/access/caller";
import { mayCreateWorkspaces } from "@/access/create-workspace";
import { asLocale } from "@/i18n/locales";
import { announceChange } from "@/server/changes";
import { db } from "@/server/database/client";
import type { Viewer } from "../schema";

export type SessionClaim = { userId: string; sessionVersion: number };
/** What a sign-in cookie holds. Each sign-in has an id of its own. */
export type Session = SessionClaim & { sessionId: string };

export const SESSION_SECONDS = 30 * 86_400;

/** Null once this session, or all of the user's, have ended. */
export async function findViewer({ userId, sessionVersion, sessionId }: Session): Promise<Viewer | null> {
  const user = await db().user.findUnique({
    where: { id: userId, sessionVersion, disabledAt: null, endedSessions: { none: { id: sessionId } } },
    include: {
      memberships: { where: { removedAt: null }, include: { workspace: true }, orderBy: { createdAt: "asc" } },
    },
  });
  if (!user) return null;
  const { name, email, timezone, isInstanceAdmin } = user;
  const workspaces = user.memberships.map(({ role, workspace: { id, slug, name } }) => ({ id, slug, name, role }));
  const rights = { isInstanceAdmin, mayCreateWorkspaces: mayCreateWorkspaces(user) };
  return { userId, name, email, timezone, locale: asLocale(user.locale), ...rights, workspaces };
}

/** Has open pages in each of the user's workspaces look again, which also ends the streams of a revoked cookie. */
export async function announceUserChange(userId: string): Promise<void> {
  for (const { workspaceId } of await db().member.findMany({ where: { userId } })) announceChange(workspaceId);
}

/** Clearing the browser's cookie is not enough, since someone may have a copy of it. */
export async function endSession({ userId, sessionId: id }: Session, now = new Date()): Promise<void> {
  await db().endedSession.deleteMany({ where: { userId, expiresAt: { lte: now } } });
  // Twice as long as a cookie lasts, so that no difference between servers' clocks matters.
  const expiresAt = new Date(+now + 2 * SESSION_SECONDS * 1000);
  await db().endedSession.createMany({ data: { userId, id, expiresAt }, skipDuplicates: true });
  await announceUserChange(userId);
}

export async function signOutEverywhere({ userId }: UserCaller): Promise<void> {
  await db().user.update({ where: { id: userId }, data: { sessionVersion: { increment: 1 } } });
  await announceUserChange(userId);
}
