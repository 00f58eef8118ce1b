import { hash, verify } from "@node-rs/argon2";
import type { UserCaller } from "@/access/caller";
import type { User } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import { db, transaction } from "@/server/database/client";
import type { ChangePassword } from "../schema";
import { logRefusal } from "./log-refusal";
import { announceUserChange } from "./sessions";
import { countAttempt, type PasswordAttempt, refundAttempt, resetAttempts } from "./sign-in-limits";

/** argon2id, at the library's defaults: 19 MiB and two passes. */
export function hashPassword(password: string): Promise<string> {
  return hash(password);
}

type PasswordVerdict = "right" | "wrong_credentials" | "too_many_attempts";

/** Every attempt at a password goes through here, so all share the limits and the log. */
export async function checkPassword(attempt: PasswordAttempt, password: string): Promise<PasswordVerdict> {
  // Counted before the check, so that attempts sent together can't all slip under the limit.
  const limit = await countAttempt(attempt);
  if (!limit && (await isRight(attempt.user?.passwordHash, password))) {
    await refundAttempt(attempt);
    return "right";
  }
  const refusal = limit ? "too_many_attempts" : "wrong_credentials";
  logRefusal(refusal, attempt.client, { userId: attempt.user?.id, limit });
  return refusal;
}

async function isRight(passwordHash: string | null | undefined, password: string): Promise<boolean> {
  if (passwordHash) return verify(passwordHash, password);
  // Takes as long as a wrong password, so that timing doesn't tell who has an account.
  await hashPassword(password);
  return false;
}

/** Signs the user out everywhere. The device that asked then signs in again with the new password. */
export async function changePassword(
  { userId, client }: UserCaller,
  { currentPassword = "", password }: ChangePassword,
): Promise<void> {
  const user = await db().user.findUniqueOrThrow({ where: { id: userId } });
  const verdict = user.passwordHash
    ? await checkPassword({ email: user.email, user, client }, currentPassword)
    : "right";
  if (verdict === "too_many_attempts") throw new AppError("rate_limited", "accounts.auth.refusals.too_many_attempts");
  if (verdict !== "right") throw new AppError("invalid", "accounts.errors.wrongPassword", { field: "currentPassword" });
  if (!(await replacePassword(user, password))) throw new AppError("unauthenticated", "errors.signedOut");
}

/**
 * Ends every session and any reset link. Returns false if the sessions that `user` was read with have already ended.
 */
export async function replacePassword({ id, email, sessionVersion }: User, password: string): Promise<boolean> {
  const data = { passwordHash: await hashPassword(password), sessionVersion: sessionVersion + 1 };
  const isReplaced = await transaction(async (tx) => {
    const { count } = await tx.user.updateMany({ where: { id, sessionVersion }, data });
    if (count > 0) await tx.passwordReset.deleteMany({ where: { userId: id } });
    return count > 0;
  });
  if (!isReplaced) return false;
  // The failed attempts that led to a reset mustn't shut out the new password.
  await resetAttempts(email);
  await announceUserChange(id);
  return true;
}
