export const MIN_PASSWORD_LENGTH = 8;

/** The codes that a refused sign-in carries back to the page. Each has a sentence in the `accounts.auth.refusals` messages. */
export const SIGN_IN_REFUSALS = [
  "wrong_credentials",
  "too_many_attempts",
  "account_disabled",
  "setup_link_needed",
  "sign_up_closed",
  "too_many_sign_ups",
  "invitation_gone",
  "email_taken",
  "no_email",
  "linked_elsewhere",
  "provider_refused",
  "provider_failed",
] as const;
export type SignInRefusal = (typeof SIGN_IN_REFUSALS)[number];

const THIS_SITE = "http://carillon.invalid";

/** Where to go after signing in: `next` if it is a path on this site, or else the home page. */
export function safePath(next: unknown): string {
  if (typeof next !== "string" || !next.startsWith("/") || !URL.canParse(next, THIS_SITE)) return "/";
  const { origin, pathname, search, hash } = new URL(next, THIS_SITE);
  // "/.//host" stays on this site, but tidies to "//host", which would leave it.
  return origin === THIS_SITE && !pathname.startsWith("//") ? pathname + search + hash : "/";
}

/** A signed-out page's address, which keeps where the person was going. */
export function authPath(
  page: "/sign-in" | "/sign-up" | "/forgot-password",
  next: string,
  error?: SignInRefusal,
): string {
  const query = String(new URLSearchParams({ ...(next !== "/" && { next }), ...(error && { error }) }));
  return query ? `${page}?${query}` : page;
}

export function invitationPath(token: string): string {
  return `/invite/${token}`;
}

/** The token, if `path` is an invitation's page. */
export function invitationIn(path: string): string | undefined {
  return /^\/invite\/([\w-]+)(?:[?#]|$)/.exec(path)?.[1];
}

/** Going on to such a path, while signed in, is what asks for a provider to be linked. */
export function linkingPath(page: string): string {
  return `${page}?link`;
}

/** The page that asked to link a provider, if one did. */
export function linkingPageIn(path: string): string | undefined {
  const { pathname, searchParams } = new URL(path, THIS_SITE);
  return searchParams.has("link") ? pathname : undefined;
}

/** Reads the `error` of a page's address, which is one of our codes or one of next-auth's. */
export function refusalIn(error: unknown): SignInRefusal | undefined {
  if (!error) return undefined;
  if (error === "OAuthCallbackError") return "provider_refused";
  return SIGN_IN_REFUSALS.find((code) => code === error) ?? "provider_failed";
}
