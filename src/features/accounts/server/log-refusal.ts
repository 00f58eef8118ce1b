import type { ClientInfo } from "@/server/client-info";
import { log } from "@/server/log";
import type { SignInRefusal } from "../rules";

/** What was typed is left out, since people put their password in the wrong field. */
export function logRefusal(
  refusal: SignInRefusal,
  { source }: ClientInfo,
  details: { userId?: string; limit?: string } = {},
): void {
  log.warn({ source, refusal, ...details }, "Sign-in refused");
}
