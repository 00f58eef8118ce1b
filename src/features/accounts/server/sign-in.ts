import type { AnonymousCaller } from "@/access/caller";
import type { User } from "@/generated/prisma/client";
import type { ClientInfo } from "@/server/client-info";
import { db } from "@/server/database/client";
import type { SignInRefusal } from "../rules";
import type { SignIn } from "../schema";
import { logRefusal } from "./log-refusal";
import { checkPassword } from "./passwords";
import type { SessionClaim } from "./sessions";

export type SignInResult = SessionClaim | { refusal: SignInRefusal };

export async function checkCredentials(
  { client }: AnonymousCaller,
  { email, password }: SignIn,
): Promise<SignInResult> {
  const user = await db().user.findUnique({ where: { email } });
  const verdict = await checkPassword({ email, user, client }, password);
  if (verdict !== "right") return { refusal: verdict };
  return user ? completeSignIn(user, client) : { refusal: "wrong_credentials" };
}

/** For someone who has proved that the account is theirs, so they may be told that it is disabled. */
export function completeSignIn({ id: userId, sessionVersion, disabledAt }: User, client: ClientInfo): SignInResult {
  if (!disabledAt) return { userId, sessionVersion };
  logRefusal("account_disabled", client, { userId });
  return { refusal: "account_disabled" };
}
