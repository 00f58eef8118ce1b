import { setTimeout as sleep } from "node:timers/promises";
import next from "next";
import type { Driver } from "@/drivers/driver";
import { startRunner } from "@/drivers/runner/runner";
import { startRemovals } from "@/engine/upkeep/removals";
import { createInitialUser } from "@/features/accounts/server/initial-user";
import { issueResetLinkFor } from "@/features/accounts/server/password-reset";
import { setupLink } from "@/features/accounts/server/setup-link";
import { signUpState } from "@/features/accounts/server/sign-up";
import { releaseConnections } from "@/features/bots/server/leases";
import { type Bots, startBots } from "@/features/bots/server/supervisor";
import { closeSessions } from "@/features/integrations/kinds/mcp/server/sessions";
import { stdioServers } from "@/features/integrations/kinds/mcp/server/stdio-servers";
import { startRetention } from "@/features/runs/server/retention/prune";
import { startMailWatcher } from "@/features/tasks/server/mail/watcher";
import { expireAllLeases, handOverLeases } from "@/ledger/leases";
import { stopBrowser } from "@/server/browser/browser";
import { type OpenDatabase, openDatabase } from "@/server/database/open";
import { loadQueryCompiler } from "@/server/database/query-compiler";
import { configureLog, log } from "@/server/log";
import { proxyGlobalFetch } from "@/server/outbound/dispatcher";
import { startSearchIndexer } from "@/server/search-index/indexer";
import { loadSettings, localUrl } from "@/server/settings";
import { StartupError } from "@/server/startup-error";
import { checkDataDir } from "./data-dir";
import { type Listener, listen } from "./listen";

type ServeOptions = {
  /** The package's folder. */
  root: string;
  dev: boolean;
  /** Makes sure that the web app is built. Called once everything that fails quickly has passed. */
  buildWeb(): Promise<void>;
};

// Docker and Kubernetes kill what has not ended 10 s or more after SIGTERM.
const ANSWER_LIMIT_MS = 3000;
const STOP_LIMIT_MS = 6000;
const SHUTDOWN_LIMIT_MS = 9000;

export async function serve(options: ServeOptions): Promise<void> {
  try {
    await start(options);
  } catch (error) {
    console.error(error instanceof StartupError ? error.message : error);
    process.exit(1);
  }
}

async function start({ root, dev, buildWeb }: ServeOptions): Promise<void> {
  const settings = loadSettings(process.env);
  configureLog(settings);
  await proxyGlobalFetch();
  const listener = await listen(settings.CARILLON_HOST, settings.PORT);
  checkDataDir(settings);
  stdioServers();

  const database = await openDatabase(settings, root, (line) => {
    console.log(line);
    listener.explainWait(line);
  });
  await loadQueryCompiler();
  await createInitialUser(settings);
  if (settings.CARILLON_RESET_EMAIL) await printResetLink(settings.CARILLON_RESET_EMAIL);
  // The folder's lock proves that whoever held these leases is gone.
  if (!settings.DATABASE_URL) await Promise.all([expireAllLeases(new Date()), releaseConnections()]);

  // The runner needs no web app, so tasks keep firing through a rebuild.
  let driver = settings.INNGEST_EVENT_KEY ? undefined : startRunner();
  let bots: Bots | undefined;
  const loops = [startMailWatcher(), startSearchIndexer(), startRemovals(), startRetention()];
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      // npm passes on a Ctrl-C that the terminal has already sent, so the signal often comes twice.
      if (!listener.server.listening) return;
      log.info({ signal }, "Stopping");
      const stopping = shutDown(listener, driver, bots, loops, database).catch((err) =>
        log.error({ err }, "Could not hand over. Runs will go on when their leases lapse"),
      );
      void Promise.race([stopping, sleep(SHUTDOWN_LIMIT_MS)]).then(() => process.exit(0));
    });
  }

  await buildWeb();
  const web = next({
    dev,
    dir: root,
    hostname: settings.CARILLON_HOST,
    port: settings.PORT,
    httpServer: listener.server,
  });
  await web.prepare();
  const dispatcher = driver ? undefined : await import("@/drivers/dispatcher/watchdog");
  const hasNoUsers = (await signUpState()) === "first";
  listener.handleWith(web.getRequestHandler());
  driver ??= dispatcher?.startDispatcher();
  // Only now, since a service may call a webhook as soon as it is registered.
  if (listener.server.listening) bots = startBots();

  const storage = settings.DATABASE_URL ? "PostgreSQL" : `data in ${settings.CARILLON_DATA_DIR}`;
  console.log(
    `Carillon is ready at ${localUrl()} (${storage}${settings.INNGEST_EVENT_KEY ? ", driven by Inngest" : ""})`,
  );
  if (hasNoUsers) console.log(`Create the first account, which becomes the admin: ${setupLink()}`);
}

async function printResetLink(email: string): Promise<void> {
  const link = await issueResetLinkFor(email);
  if (!link) throw new StartupError("No account has the address in CARILLON_RESET_EMAIL. Correct it, or unset it.");
  console.log(`Set a new password within the hour, then unset CARILLON_RESET_EMAIL: ${new URL(link, localUrl())}`);
}

async function shutDown(
  listener: Listener,
  driver: Driver | undefined,
  bots: Bots | undefined,
  loops: { stop(): Promise<void> }[],
  database: OpenDatabase,
): Promise<void> {
  const answered = Promise.race([listener.drain(), sleep(ANSWER_LIMIT_MS)]);
  // Whatever fails or hangs here, the runs are still handed over.
  const stopped = [driver, bots, ...loops].map((part) => part?.stop());
  await Promise.race([Promise.allSettled([answered, ...stopped]), sleep(STOP_LIMIT_MS)]);
  await handOverLeases();
  await Promise.all([database.close(), stopBrowser(), closeSessions()]);
}
