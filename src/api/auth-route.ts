import { NextRequest } from "next/server";
import NextAuth, { type Account, type NextAuthConfig, type User } from "next-auth";
import type { JWT } from "next-auth/jwt";
import { anonymousCaller } from "@/access/caller";
import {
  authPath,
  invitationIn,
  linkingPageIn,
  refusalIn,
  type SignInRefusal,
  safePath,
} from "@/features/accounts/rules";
import { deviceCookie } from "@/features/accounts/server/device-cookie";
import { linkIdentity, signInWithIdentity } from "@/features/accounts/server/identities";
import { configuredProviders } from "@/features/accounts/server/providers";
import { endSession, findViewer, type Session, type SessionClaim } from "@/features/accounts/server/sessions";
import { clientOf } from "@/server/client-info";
import { settings } from "@/server/settings";
import { authConfig, DESTINATION_COOKIE, sessionIn } from "./auth";
import { readBody } from "./body";
import { type Handler, handler } from "./http";
import { currentViewer } from "./session";

/** Why someone went to a provider: to sign in and go on to `next`, or to link it to their account. */
type Intent = { next: string; linking?: { userId: string; page: string } };

export const handleAuth: Handler<unknown, NextRequest> = handler(async (request) => {
  const addressed = await asTheBrowserSentIt(request);
  const provider = configuredProviders().find(({ id }) => request.nextUrl.pathname === `/api/auth/callback/${id}`);
  return provider ? returnFromProvider(addressed, provider.issuer) : runNextAuth(addressed);
});

/** next-auth keeps a session only in its cookie. This adds what the server has to remember of one. */
async function runNextAuth(request: NextRequest, callbacks: NextAuthConfig["callbacks"] = {}): Promise<Response> {
  const happened: { signIn?: SessionClaim; signOut?: Session } = {};
  const config = authConfig();
  const response = await NextAuth({
    ...config,
    callbacks: {
      ...config.callbacks,
      ...callbacks,
      // Reading a session renews its cookie, which must not keep an ended one alive.
      ...(request.nextUrl.pathname === "/api/auth/session" && { jwt: ({ token }) => unlessEnded(token) }),
    },
    // Only noted here, since next-auth would swallow a failure and report success.
    events: {
      signIn({ user }) {
        happened.signIn = user.claim;
      },
      signOut(event) {
        happened.signOut = "token" in event ? sessionIn(event.token) : undefined;
      },
    },
  }).handlers.GET(request);

  if (happened.signOut) await endSession(happened.signOut);
  if (!happened.signIn) return response;
  const headers = new Headers(response.headers);
  const isSecure = request.url.startsWith("https:");
  headers.append("set-cookie", deviceCookie(clientOf(request.headers), happened.signIn.userId, isSecure));
  return new Response(response.body, { status: response.status, headers });
}

async function unlessEnded(token: JWT): Promise<JWT | null> {
  const session = sessionIn(token);
  return session && (await findViewer(session)) ? token : null;
}

/** next-auth builds its callback URLs from the request's, which Next takes from the address that it listens on. */
async function asTheBrowserSentIt(request: NextRequest): Promise<NextRequest> {
  const { method, headers, nextUrl } = request;
  const forwarded = (part: string): string | undefined => headers.get(`x-forwarded-${part}`)?.split(",")[0];
  const origin = settings().CARILLON_PUBLIC_URL ?? `${forwarded("proto")}://${forwarded("host")}`;
  const url = origin + nextUrl.pathname + nextUrl.search;
  const body = method === "POST" ? await readBody(request) : undefined;
  // NextRequest turns 127.0.0.1 into localhost, whose cookies are different ones.
  return Object.defineProperty(new NextRequest(url, { method, headers, body }), "url", { value: url });
}

async function returnFromProvider(request: NextRequest, issuer: string): Promise<Response> {
  const intent = await readIntent(request);

  /** Returns true to sign in, or a path to go to with the session left as it is. */
  async function signIn({ user, account }: { user: User; account?: Account | null }): Promise<true | string> {
    if (!account) return refusedPath(intent, "provider_failed");
    const identity = { provider: issuer, subject: account.providerAccountId };
    if (intent.linking) {
      const refusal = await linkIdentity(intent.linking.userId, identity);
      return refusal ? refusedPath(intent, refusal) : intent.linking.page;
    }
    const profile = { identity, name: user.name, email: user.email, invitation: invitationIn(intent.next) };
    const result = await signInWithIdentity(anonymousCaller(request), profile);
    if ("refusal" in result) return refusedPath(intent, result.refusal);
    // next-auth hands this same object to the `jwt` callback.
    user.claim = result;
    return true;
  }

  const response = await runNextAuth(request, { signIn });
  // next-auth sends its own failures to the sign-in page, and forgets the intent.
  const { pathname, searchParams } = new URL(response.headers.get("location") ?? "/", request.url);
  const failure = pathname === "/sign-in" && refusalIn(searchParams.get("error"));
  if (!failure) return response;
  const headers = new Headers(response.headers);
  headers.set("location", refusedPath(intent, failure));
  return new Response(null, { status: 302, headers });
}

async function readIntent(request: NextRequest): Promise<Intent> {
  const next = safePath(request.cookies.get(DESTINATION_COOKIE)?.value.replace(new URL(request.url).origin, ""));
  const page = linkingPageIn(next);
  const viewer = page ? await currentViewer() : null;
  return { next, linking: page && viewer ? { userId: viewer.userId, page } : undefined };
}

function refusedPath({ next, linking }: Intent, refusal: SignInRefusal): string {
  return linking ? `${linking.page}?error=${refusal}` : authPath("/sign-in", next, refusal);
}
