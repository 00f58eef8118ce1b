import type { AnonymousCaller } from "@/access/caller";
import type { User } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import type { Visitor } from "@/server/visitor";
import type { SignInRefusal } from "../rules";
import type { SignIn } from "../schema";
import { checkPassword } from "./passwords";
import { logRefusal } from "./refusals";
import type { SessionClaim } from "./viewer";

export type SignInResult = SessionClaim | { refusal: SignInRefusal };

export async function checkCredentials(
  { visitor }: AnonymousCaller,
  { email, password }: SignIn,
): Promise<SignInResult> {
  const user = await db().user.findUnique({ where: { email } });
  const verdict = await checkPassword({ email, user, visitor }, password);
  if (verdict !== "right") return { refusal: verdict };
  return user ? admit(user, visitor) : { refusal: "wrong_credentials" };
}

/** For someone who has proved that the account is theirs, so they may be told that it is disabled. */
export function admit({ id: userId, sessionVersion, disabledAt }: User, visitor: Visitor): SignInResult {
  if (!disabledAt) return { userId, sessionVersion };
  logRefusal("account_disabled", visitor, { userId });
  return { refusal: "account_disabled" };
}
