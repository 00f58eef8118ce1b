import type { ClientInfo } from "@/server/client-info";
import { isLoopbackHost } from "@/server/guarded-fetch-rules";
import { signWithSecret } from "@/server/secret";
import { localUrl, settings } from "@/server/settings";
import { hashToken } from "@/server/tokens";
import { invitationPath } from "../rules";

// The setup link is the invitation to the first account. It follows from the secret, so every server prints the same.

const setupToken = (): string => signWithSecret("setup link");

export function setupLink(): string {
  return (settings().CARILLON_PUBLIC_URL ?? localUrl()) + invitationPath(setupToken());
}

export function isSetupToken(token: string | undefined): boolean {
  return token !== undefined && hashToken(token) === hashToken(setupToken());
}

/** Only someone at this machine goes without it, and only on a server that is meant for nobody else. */
export function needsSetupLink({ isLocal }: ClientInfo): boolean {
  const { CARILLON_HOST, CARILLON_PUBLIC_URL } = settings();
  return !isLocal || !isLoopbackHost(CARILLON_HOST) || CARILLON_PUBLIC_URL !== undefined;
}
