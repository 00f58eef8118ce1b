import { functions } from "@inngest-functions";
import { serve } from "inngest/edge";
import { inngest } from "@/drivers/dispatcher/client";
import { localUrl, settings } from "@/server/settings";

let handler: ReturnType<typeof serve> | undefined;

export function handleInngest(request: Request): Promise<Response> | Response {
  const { INNGEST_SIGNING_KEY, INNGEST_SERVE_ORIGIN } = settings();
  if (!INNGEST_SIGNING_KEY) return new Response(null, { status: 404 });
  // Anyone may ask the app to register, so the address that it gives Inngest must not come from the request.
  handler ??= serve({ client: inngest, functions, serveOrigin: INNGEST_SERVE_ORIGIN ?? localUrl() });
  return handler(request);
}
