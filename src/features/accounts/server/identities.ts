import type { AnonymousCaller, UserCaller } from "@/access/caller";
import { AppError, type ErrorCode } from "@/lib/errors";
import { lineSchema } from "@/lib/schemas";
import { type Database, db, transaction } from "@/server/database/client";
import { settings } from "@/server/settings";
import type { SignInRefusal } from "../rules";
import { emailSchema, type ProviderId, type SignInMethods } from "../schema";
import { logRefusal } from "./log-refusal";
import { configuredProviders } from "./providers";
import { completeSignIn, type SignInResult } from "./sign-in";
import { type IdentityKey, signUp } from "./sign-up";

/** What a provider says of someone. Only the identity is trusted. */
type ProviderProfile = { identity: IdentityKey; name?: unknown; email?: unknown; invitation?: string };

const SIGN_UP_REFUSALS: Partial<Record<ErrorCode, SignInRefusal>> = {
  unauthenticated: "setup_link_needed",
  forbidden: "sign_up_closed",
  not_found: "invitation_gone",
  conflict: "email_taken",
  rate_limited: "too_many_sign_ups",
};

/** Signs in whoever linked this identity, or else signs up someone new. A matching address never opens an account. */
export async function signInWithIdentity(caller: AnonymousCaller, profile: ProviderProfile): Promise<SignInResult> {
  const known = await db().user.findFirst({ where: { identities: { some: profile.identity } } });
  if (known) return completeSignIn(known, caller.client);
  const result = await signUpWithIdentity(caller, profile);
  if ("refusal" in result) logRefusal(result.refusal, caller.client);
  return result;
}

async function signUpWithIdentity(caller: AnonymousCaller, profile: ProviderProfile): Promise<SignInResult> {
  const { data: email } = emailSchema.safeParse(profile.email);
  if (!email) return { refusal: "no_email" };
  // Said before "sign-up is closed", since this person's way in is to link the provider.
  if (await db().user.findUnique({ where: { email } })) return { refusal: "email_taken" };

  const fullName = lineSchema.safeParse(profile.name).data ?? email.slice(0, email.indexOf("@"));
  const name = [...fullName].slice(0, settings().CARILLON_MAX_NAME_CHARS).join("");
  try {
    const { userId } = await signUp(caller, {
      name,
      email,
      identity: profile.identity,
      invitation: profile.invitation,
    });
    return { userId, sessionVersion: 0 };
  } catch (error) {
    const refusal = error instanceof AppError && SIGN_UP_REFUSALS[error.code];
    if (!refusal) throw error;
    return { refusal };
  }
}

/** Returns why not, if it can't be linked. */
export async function linkIdentity(userId: string, identity: IdentityKey): Promise<SignInRefusal | undefined> {
  await db().identity.createMany({ data: { ...identity, userId }, skipDuplicates: true });
  return (await db().identity.findFirst({ where: { ...identity, userId } })) ? undefined : "linked_elsewhere";
}

export function signInMethods({ userId }: UserCaller): Promise<SignInMethods> {
  return readMethods(db(), userId);
}

async function readMethods(tx: Database, userId: string): Promise<SignInMethods> {
  const { passwordHash, identities } = await tx.user.findUniqueOrThrow({
    where: { id: userId },
    include: { identities: true },
  });
  const providers = configuredProviders().map(({ id, name, issuer }) => ({
    id,
    name,
    isLinked: identities.some(({ provider }) => provider === issuer),
  }));
  return { hasPassword: Boolean(passwordHash), providers };
}

export async function unlinkProvider({ userId }: UserCaller, input: { provider: ProviderId }): Promise<void> {
  const provider = configuredProviders().find(({ id }) => id === input.provider);
  if (!provider) throw new AppError("not_found", "accounts.errors.providerNotFound");
  await transaction(async (tx) => {
    // Or two providers unlinked at once could each count on the other.
    await tx.$executeRaw`SELECT 1 FROM users WHERE id = ${userId}::uuid FOR NO KEY UPDATE`;
    await tx.identity.deleteMany({ where: { userId, provider: provider.issuer } });
    const { hasPassword, providers } = await readMethods(tx, userId);
    if (!hasPassword && !providers.some(({ isLinked }) => isLinked))
      throw new AppError("conflict", "accounts.errors.lastMethod");
  });
}
