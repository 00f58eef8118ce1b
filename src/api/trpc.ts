import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { requestedLocale } from "@/server/accept-language";
import { clientOf } from "@/server/client-info";
import { IDEMPOTENCY_HEADER } from "@/server/idempotency";
import { log } from "@/server/log";
import { readBody } from "./body";
import { errorResponse } from "./error-response";
import { appRouter } from "./root";
import { checkTabUser, currentViewer } from "./session";

export async function handleTrpc(request: Request): Promise<Response> {
  try {
    const { url, method, headers, signal } = request;
    const body = method === "POST" ? await readBody(request) : undefined;
    const viewer = await currentViewer();
    checkTabUser(request, viewer);
    return await fetchRequestHandler({
      endpoint: "/api/trpc",
      req: new Request(url, { method, headers, signal, body }),
      router: appRouter,
      createContext: () => {
        const locale = viewer?.locale ?? requestedLocale(headers);
        return {
          userId: viewer?.userId ?? null,
          workspaceSlug: headers.get("x-workspace"),
          locale,
          client: clientOf(headers),
          idempotencyKey: headers.get(IDEMPOTENCY_HEADER),
        };
      },
      onError({ error, path }) {
        if (error.code === "INTERNAL_SERVER_ERROR") log.error({ err: error.cause, path }, "A procedure failed");
      },
    });
  } catch (error) {
    return errorResponse(error, requestedLocale(request.headers));
  }
}
