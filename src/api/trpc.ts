import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { requestedLocale } from "@/server/accept-language";
import { clientOf } from "@/server/client-info";
import { IDEMPOTENCY_HEADER } from "@/server/idempotency";
import { log } from "@/server/log";
import { readBody } from "./body";
import { type Handler, handler } from "./http";
import { appRouter } from "./root";
import { checkTabUser, currentViewer } from "./session";

export const handleTrpc: Handler<unknown> = handler(async (request) => {
  const { url, method, headers, signal } = request;
  const body = method === "POST" ? await readBody(request) : undefined;
  const viewer = await currentViewer();
  checkTabUser(request, viewer);
  return fetchRequestHandler({
    endpoint: "/api/trpc",
    req: new Request(url, { method, headers, signal, body }),
    router: appRouter,
    createContext: () => ({
      userId: viewer?.userId ?? null,
      workspaceSlug: headers.get("x-workspace"),
      locale: viewer?.locale ?? requestedLocale(headers),
      client: clientOf(headers),
      idempotencyKey: headers.get(IDEMPOTENCY_HEADER),
    }),
    onError({ error, path }) {
      if (error.code === "INTERNAL_SERVER_ERROR") log.error({ err: error.cause, path }, "A procedure failed");
    },
  });
});
