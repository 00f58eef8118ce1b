import { requestedLocale } from "@/server/accept-language";
import { errorResponse } from "./error-response";

/** What Next calls, given the `[name]` segments of the route's path. */
export type Handler<Params, Req = Request> = (request: Req, route: { params: Promise<Params> }) => Promise<Response>;

/** Answers whatever `respond` throws as the API's error, in the language that the request asks for. */
export function handler<Params, Req extends Request = Request>(
  respond: (request: Req, params: Params) => Promise<Response>,
): Handler<Params, Req> {
  return async (request, { params }) => {
    try {
      return await respond(request, await params);
    } catch (error) {
      return errorResponse(request, error, requestedLocale(request.headers));
    }
  };
}

export function bearerToken({ headers }: Request): string | undefined {
  const token = /^Bearer\s+(.+)$/i.exec(headers.get("authorization") ?? "")?.[1];
  // A header arrives as Latin-1, whatever its sender meant.
  return token && Buffer.from(token, "latin1").toString();
}

export function queryOf({ url }: Request): Record<string, string> {
  return Object.fromEntries(new URL(url).searchParams);
}

export function eventStream(events: ReadableStream<string>): Response {
  const headers = {
    "content-type": "text/event-stream",
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
  };
  return new Response(events.pipeThrough(new TextEncoderStream()), { headers });
}
