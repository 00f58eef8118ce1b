import type { User } from "@/generated/prisma/client";
import type { ClientInfo } from "@/server/client-info";
import { forgive, refund, spend } from "@/server/rate-limit";
import { settings } from "@/server/settings";
import { findDeviceToken } from "./device-cookie";

/** One try at the password of an address, which may have no account. */
export type PasswordAttempt = { email: string; user: Pick<User, "id" | "passwordHash"> | null; client: ClientInfo };

type Count = { name: string; of: string; limit: number };

const subjectOf = ({ name, of }: Omit<Count, "limit">): string => `${name} ${of}`;

/** Narrowest sender first: what one count refuses is not added to those after it. */
function countsFor({ email, user, client }: PasswordAttempt): Count[] {
  const {
    CARILLON_MAX_FAILED_SIGN_INS_PER_MINUTE: perAddress,
    CARILLON_MAX_FAILED_SIGN_INS_PER_SOURCE: perSource,
    CARILLON_MAX_FAILED_SIGN_INS_OVERALL: overall,
  } = settings();
  const deviceToken = user && findDeviceToken(client, user.id);
  if (!deviceToken) {
    return [
      { name: "source", of: client.source, limit: perSource },
      { name: "address", of: email, limit: perAddress },
      { name: "instance", of: "", limit: overall },
    ];
  }
  // These start again with a new password. The second is for someone who once knew it, and stored up device tokens.
  return [
    { name: "browser", of: `${deviceToken} ${user.passwordHash}`, limit: perAddress },
    { name: "known browsers", of: `${user.id} ${user.passwordHash}`, limit: perAddress * 3 },
  ];
}

/** Counts the attempt as wrong, and returns the name of the limit that it passes, if any. */
export async function countAttempt(attempt: PasswordAttempt): Promise<string | undefined> {
  for (const count of countsFor(attempt)) {
    if (!(await spend("passwordChecks", count.limit, subjectOf(count))).allowed) return count.name;
  }
  return undefined;
}

export async function refundAttempt(attempt: PasswordAttempt): Promise<void> {
  for (const count of countsFor(attempt)) await refund("passwordChecks", subjectOf(count));
}

export function resetAttempts(email: string): Promise<void> {
  return forgive("passwordChecks", subjectOf({ name: "address", of: email }));
}
