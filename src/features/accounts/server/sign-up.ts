import type { AnonymousCaller } from "@/access/caller";
import { createWorkspace } from "@/access/create-workspace";
import { findInvitation, redeemInvitation } from "@/access/invitations";
import { findZone } from "@/features/schedules/rules";
import type { Locale } from "@/i18n/locales";
import { translate } from "@/i18n/messages";
import { AppError } from "@/lib/errors";
import type { ClientInfo } from "@/server/client-info";
import { type Database, db, exclusively, type Holding } from "@/server/database/client";
import { checkName } from "@/server/limits";
import { spend } from "@/server/rate-limit";
import { settings } from "@/server/settings";
import type { SignUp, SignUpState } from "../schema";
import { storedForm } from "./api-keys";
import { hashPassword } from "./passwords";
import { isSetupToken, needsSetupLink } from "./setup-link";

type NewAccount = { userId: string; workspaceId: string };
export type IdentityKey = { provider: string; subject: string };

/** Someone new, who brings either a password or an account at a provider. */
type NewUser = Omit<SignUp, "password"> & { password?: string; identity?: IdentityKey };

export async function signUpState(tx: Database = db()): Promise<SignUpState> {
  if (!(await tx.user.findFirst({ select: { id: true } }))) return "first";
  return settings().CARILLON_OPEN_SIGN_UP ? "open" : "closed";
}

export async function signUp({ locale, client, clock }: AnonymousCaller, input: NewUser): Promise<NewAccount> {
  const now = clock();
  checkName("name", input.name);
  // Before the count and the hash, so that strangers at a closed instance cost it neither.
  await checkMaySignUp(db(), input.invitation, client, now);
  const limit = settings().CARILLON_MAX_SIGN_UPS_PER_MINUTE;
  const { allowed, waitSeconds: seconds } = await spend("signUps", limit);
  if (!allowed) throw new AppError("rate_limited", "accounts.errors.tooManySignUps", { values: { limit, seconds } });

  const passwordHash = input.password === undefined ? null : await hashPassword(input.password);
  // One at a time, or two people could both be the first.
  return exclusively("signUp", async (tx) => {
    const isFirst = (await checkMaySignUp(tx, input.invitation, client, now)) === "first";
    if (await tx.user.findUnique({ where: { email: input.email } })) {
      throw new AppError("conflict", "accounts.errors.emailTaken", { field: "email" });
    }
    // The setup link leads into no workspace.
    const invitation = isFirst ? undefined : input.invitation;
    return createAccount(tx, { ...input, invitation, passwordHash, locale, isInstanceAdmin: isFirst }, now);
  });
}

async function checkMaySignUp(
  tx: Database,
  invitation: string | undefined,
  client: ClientInfo,
  now: Date,
): Promise<SignUpState> {
  const state = await signUpState(tx);
  if (state === "first" && isSetupToken(invitation)) return state;
  if (state === "first" && needsSetupLink(client))
    throw new AppError("unauthenticated", "accounts.auth.refusals.setup_link_needed");
  if (invitation === undefined) {
    if (state === "closed") throw new AppError("forbidden", "accounts.errors.signUpClosed");
  } else if (!(await findInvitation(tx, invitation, now))) {
    throw new AppError("not_found", "accounts.auth.refusals.invitation_gone");
  }
  return state;
}

type AccountFields = Omit<NewUser, "password"> & {
  passwordHash: string | null;
  isInstanceAdmin: boolean;
  locale?: Locale;
};

/** Someone invited joins that workspace, and anyone else gets one of their own. */
export async function createAccount(
  tx: Holding<"signUp">,
  fields: AccountFields,
  now = new Date(),
): Promise<NewAccount> {
  const { name, email, passwordHash, isInstanceAdmin, identity, invitation, locale = "en" } = fields;
  const timezone = fields.timezone ? findZone(fields.timezone) : null;
  const user = await tx.user.create({
    data: { name, email, passwordHash, isInstanceAdmin, timezone, identities: { create: identity } },
  });
  const workspaceId =
    invitation === undefined
      ? (await createWorkspace(tx, user.id, translate(locale, "accounts.firstWorkspace", { name }))).id
      : (await redeemInvitation(tx, invitation, user, now)).workspaceId;
  return { userId: user.id, workspaceId };
}

type FirstAdmin = { email: string; password: string; timezone?: string; key?: { name: string; value: string } };

/** Makes the instance's admin without a sign-up. Null if there is a user already. */
export async function createFirstAdmin({ email, password, timezone, key }: FirstAdmin): Promise<NewAccount | null> {
  const passwordHash = await hashPassword(password);
  return exclusively("signUp", async (tx) => {
    if ((await signUpState(tx)) !== "first") return null;
    const name = email.slice(0, email.indexOf("@"));
    const account = await createAccount(tx, { name, email, timezone, passwordHash, isInstanceAdmin: true });
    if (key) await tx.apiKey.create({ data: { ...account, name: key.name, ...storedForm(key.value) } });
    return account;
  });
}
