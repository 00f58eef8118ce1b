import type { UserCaller } from "@/access/caller";
import { issueResetLink } from "@/features/accounts/server/password-reset";
import type { User } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import type { ById, Page } from "@/lib/schemas";
import { db } from "@/server/database/client";
import { asUuid, toPage } from "@/server/database/queries";
import { withWords } from "@/server/database/search";
import { log } from "@/server/log";
import type { AllowWorkspaces, ListUsers, UserView } from "../schema";

// Longer than a mailed link lasts, since the admin has to pass it on.
const ADMIN_LINK_HOURS = 24;

export async function requireInstanceAdmin({ userId: id }: UserCaller): Promise<void> {
  if (!(await db().user.findUnique({ where: { id, isInstanceAdmin: true } }))) {
    throw new AppError("not_found", "accounts.errors.userNotFound");
  }
}

/** In order of address, whose unique index also serves the cursor. */
export async function listUsers(admin: UserCaller, { search, limit, cursor }: ListUsers): Promise<Page<UserView>> {
  await requireInstanceAdmin(admin);
  const users = await db().user.findMany({
    where: {
      deletedAt: null,
      email: cursor ? { gt: cursor } : undefined,
      search: withWords("text", search),
    },
    orderBy: { email: "asc" },
    take: limit + 1,
  });
  return toPage(users.map(toUserView), limit, ({ email }) => email);
}

function toUserView({ id, name, email, isInstanceAdmin, mayCreateWorkspaces, disabledAt, createdAt }: User): UserView {
  const isDisabled = disabledAt !== null;
  return { id, name, email, isInstanceAdmin, mayCreateWorkspaces, isDisabled, createdAt: createdAt.toISOString() };
}

/** The account that the instance's admin is about to act on. */
export async function loadUser(admin: UserCaller, id: string): Promise<User> {
  await requireInstanceAdmin(admin);
  const user = await db().user.findUnique({ where: { id: asUuid(id), deletedAt: null } });
  if (!user) throw new AppError("not_found", "accounts.errors.userNotFound");
  return user;
}

export async function allowWorkspaces(admin: UserCaller, { id, allowed }: AllowWorkspaces): Promise<void> {
  const { id: userId } = await loadUser(admin, id);
  await db().user.update({ where: { id: userId }, data: { mayCreateWorkspaces: allowed } });
  log.info({ adminId: admin.userId, userId, allowed }, "The instance's admin changed who may create workspaces");
}

export async function createResetLink(admin: UserCaller, { id }: ById): Promise<{ link: string; hours: number }> {
  const now = admin.clock();
  const user = await loadUser(admin, id);
  if (user.disabledAt) throw new AppError("conflict", "accounts.errors.disabled");
  const link = await issueResetLink(user.id, ADMIN_LINK_HOURS, now);
  log.info({ adminId: admin.userId, userId: user.id }, "The instance's admin made a password reset link");
  return { link, hours: ADMIN_LINK_HOURS };
}
