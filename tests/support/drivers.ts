import { buffer } from "node:stream/consumers";
import { handleInngest } from "@/api/inngest";
import { inngest } from "@/drivers/dispatcher/client";
import { startDispatcher } from "@/drivers/dispatcher/watchdog";
import { handOverLeases } from "@/ledger/leases";
import type { setUpApp } from "./app";
import { serveOnLoopback } from "./net";

type InngestServer = { env: Record<string, string>; stop(): Promise<void> };

/** Serves the app's Inngest route from this process, and starts the dispatcher against `server`. */
export async function driveWithInngest(app: ReturnType<typeof setUpApp>, server: InngestServer) {
  const route = await serveOnLoopback(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    const body = method === "GET" ? undefined : await buffer(incoming);
    const response = await handleInngest(new Request(`${route.url}${incoming.url}`, { method, headers, body }));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
  });
  Object.assign(process.env, server.env);
  inngest.setEnvVars(process.env);
  Object.assign(app.env, server.env, { PORT: String(route.port) });
  app.configure({});

  const dispatcher = startDispatcher();
  return {
    stopDispatching: () => dispatcher.stop(),
    async stop() {
      await dispatcher.stop();
      await handOverLeases();
      await server.stop();
      await route.stop();
    },
  };
}
