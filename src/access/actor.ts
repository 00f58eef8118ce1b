import type { Prisma } from "@/generated/prisma/client";
import { asLocale, type Locale } from "@/i18n/locales";
import { AppError } from "@/lib/errors";
import { db } from "@/server/database/client";
import { can, type Permission, type Role } from "./roles";

/** One user in one workspace. Every service takes one, and reaches nothing outside that workspace. */
export type Actor = { userId: string; workspaceId: string; role: Role; name: string; timezone: string; locale: Locale };

/**
 * Every key, feed, chat link and run acts through this, so none works for a disabled account. `requested` is the
 * language to use if the profile names none.
 */
export async function findActor(where: Prisma.MemberWhereInput, requested: Locale = "en"): Promise<Actor | null> {
  const member = await db().member.findFirst({
    where,
    include: { user: { select: { name: true, timezone: true, locale: true, disabledAt: true } } },
  });
  if (!member || member.removedAt || member.user.disabledAt) return null;
  const { userId, workspaceId, role, user } = member;
  return {
    userId,
    workspaceId,
    role,
    name: user.name,
    timezone: user.timezone ?? "UTC",
    locale: asLocale(user.locale) ?? requested,
  };
}

export async function requireActor(userId: string, workspaceSlug: string, requested: Locale): Promise<Actor> {
  // A slug from a URL can hold a NUL, which PostgreSQL would refuse.
  const actor =
    !workspaceSlug.includes("\0") && (await findActor({ userId, workspace: { slug: workspaceSlug } }, requested));
  if (!actor) throw new AppError("not_found", "team.errors.workspaceNotFound");
  return actor;
}

export function authorize(actor: Actor, permission: Permission, owned?: { ownerId: string }): void {
  if (!can(actor, permission, owned?.ownerId)) throw new AppError("forbidden", "errors.forbidden");
}
