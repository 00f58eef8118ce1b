import { buffer } from "node:stream/consumers";
import { handleInngest } from "@/api/inngest";
import { inngest } from "@/drivers/dispatcher/client";
import { startDispatcher } from "@/drivers/dispatcher/watchdog";
import { handOverLeases } from "@/ledger/leases";
import type { setUpApp } from "./app";
import { startBalancer } from "./balancer";
import { freePort, serveOnLoopback } from "./net";
import { startServer } from "./server";

type InngestServer = { env: Record<string, string>; stop(): Promise<void> };

/**
 * Serves the app's Inngest route from this process, and starts the dispatcher against `server`. With `hasTwin`, a real
 * Carillon runs on the same database, and Inngest's calls go to each in turn.
 */
export async function driveWithInngest(app: ReturnType<typeof setUpApp>, server: InngestServer, hasTwin = false) {
  const route = await serveOnLoopback(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    const body = method === "GET" ? undefined : await buffer(incoming);
    const response = await handleInngest(new Request(`${route.url}${incoming.url}`, { method, headers, body }));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
  });
  const twinPort = await freePort();
  const balancer = hasTwin ? await startBalancer([route.port, twinPort]) : undefined;
  if (balancer) app.env.INNGEST_SERVE_ORIGIN = balancer.url;
  Object.assign(process.env, server.env);
  inngest.setEnvVars(process.env);
  Object.assign(app.env, server.env, { PORT: String(route.port) });
  app.configure({});

  const dispatcher = startDispatcher();
  const twin = balancer && (await startServer({ ...app.env, PORT: String(twinPort) }));
  return {
    stopDispatching: () => dispatcher.stop(),
    async stop() {
      await Promise.all([dispatcher.stop(), twin?.stop()]);
      await handOverLeases();
      await server.stop();
      await Promise.all([route.stop(), balancer?.stop()]);
      if (balancer?.answered.includes(0)) throw new Error("One of the two servers was never called.");
    },
  };
}
