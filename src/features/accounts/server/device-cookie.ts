import { randomBytes } from "node:crypto";
import type { ClientInfo } from "@/server/client-info";
import { signWithSecret } from "@/server/secret";
import { hashToken } from "@/server/tokens";

// A browser gets a device token for each account that signs in from it, and keeps it after signing out. The token opens
// nothing. It only gives that browser its own count of wrong passwords, which strangers can't use up.

const COOKIE = "carillon.browser";
const TOKENS = /(?:^|;\s*)carillon\.browser=([\w.]*)/;
const MAX_TOKENS = 10;
// The longest that Chromium keeps a cookie.
const LASTS_SECONDS = 400 * 86_400;

const tokenFor = (userId: string, nonce: string): string => `${nonce}.${signWithSecret(`browser ${userId} ${nonce}`)}`;
const tokensOf = ({ cookies }: ClientInfo): string[] => TOKENS.exec(cookies)?.[1]?.split("_", MAX_TOKENS) ?? [];

/** The browser's token, if this user has signed in from it before. */
export function findDeviceToken(client: ClientInfo, userId: string): string | undefined {
  // Hashed, so that the time taken says nothing of the right token.
  return tokensOf(client).find((token) => hashToken(token) === hashToken(tokenFor(userId, token.split(".")[0] ?? "")));
}

/** The Set-Cookie header for a browser that has just signed in. */
export function deviceCookie(client: ClientInfo, userId: string, isSecure: boolean): string {
  const token = findDeviceToken(client, userId) ?? tokenFor(userId, randomBytes(8).toString("hex"));
  const tokens = [...new Set([token, ...tokensOf(client)])].slice(0, MAX_TOKENS).join("_");
  return `${COOKIE}=${tokens}; Path=/api; Max-Age=${LASTS_SECONDS}; HttpOnly; SameSite=Lax${isSecure ? "; Secure" : ""}`;
}
