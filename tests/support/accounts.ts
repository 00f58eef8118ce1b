import { signUpSchema } from "@/features/accounts/schema";
import { signUp } from "@/features/accounts/server/sign-up";
import { db } from "@/server/database/client";
import { hashToken, newToken } from "@/server/tokens";
import { asAnyone } from "./callers";

export const PASSWORD = "a long password";

export const register = (email: string, fields: object = {}, locale?: "en" | "zh") =>
  signUp(
    asAnyone({ locale }),
    signUpSchema.parse({ name: "Owner", email, password: PASSWORD, timezone: "asia/kolkata", ...fields }),
  );

/** Leaves the instance as on its first start. */
export async function emptyInstance() {
  await db().workspace.deleteMany();
  await db().user.deleteMany();
  await db().rateLimit.deleteMany();
}

/** The token of an invitation for one viewer. */
export async function givenInvitation({ userId, workspaceId }: { userId: string; workspaceId: string }, fields = {}) {
  const token = newToken();
  const expiresAt = new Date(Date.now() + 3_600_000);
  await db().invitation.create({
    data: {
      workspaceId,
      creatorId: userId,
      tokenHash: hashToken(token),
      role: "viewer",
      usesLeft: 1,
      expiresAt,
      ...fields,
    },
  });
  return token;
}

/** A client at another machine. */
export const from = (source: string, cookies = "") => ({ source, isLocal: false, cookies });
