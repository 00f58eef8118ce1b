import { headers } from "next/headers";
import { connection } from "next/server";
import { cache } from "react";
import type { Viewer } from "@/features/accounts/schema";
import { findViewer, type Session } from "@/features/accounts/server/sessions";
import type { Locale } from "@/i18n/locales";
import { AppError } from "@/lib/errors";
import { TAB_USER_HEADER } from "@/lib/tab-user";
import { requestedLocale } from "@/server/accept-language";
import { type ClientInfo, clientOf } from "@/server/client-info";
import { auth } from "./auth";
import { errorResponse } from "./error-response";
import { type Handler, queryOf } from "./http";

/** What the sign-in cookie says. Only `findViewer` can tell whether it still holds. */
export async function currentClaim(): Promise<Session | null> {
  // Stops a build here, before it reads settings or makes a secret.
  await connection();
  return (await auth())?.claim ?? null;
}

export const currentViewer = cache(async (): Promise<Viewer | null> => {
  const claim = await currentClaim();
  return claim && findViewer(claim);
});

/** A browser's tabs share one cookie. One that still shows an earlier user must not read or save as the present one. */
export function checkTabUser({ headers }: Request, signedIn: { userId: string } | null): void {
  const shown = headers.get(TAB_USER_HEADER);
  if (shown && signedIn && shown !== signedIn.userId)
    throw new AppError("unauthenticated", "accounts.errors.otherUser");
}

export async function currentClient(): Promise<ClientInfo> {
  return clientOf(await headers());
}

export async function currentLocale(): Promise<Locale> {
  return (await currentViewer())?.locale ?? requestedLocale(await headers());
}

/** A handler for someone who has signed in. Its errors are in their language. */
export function signedInHandler<Params>(
  respond: (request: Request, params: Params, user: { userId: string; locale: Locale }) => Promise<Response>,
): Handler<Params> {
  return async (request, { params }) => {
    const viewer = await currentViewer();
    const locale = viewer?.locale ?? requestedLocale(request.headers);
    try {
      if (!viewer) throw new AppError("unauthenticated", "errors.signedOut");
      checkTabUser(request, viewer);
      return await respond(request, await params, { userId: viewer.userId, locale });
    } catch (error) {
      return errorResponse(request, error, locale, queryOf(request));
    }
  };
}
