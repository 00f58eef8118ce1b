import { createInitialUser } from "@/features/accounts/server/initial-user";
import { openDatabase } from "@/server/database/open";
import { loadSettings } from "@/server/settings";
import { sql } from "./postgres";
import { root } from "./programs";
import { startServer, type TestServer } from "./server";
import { freshStorage } from "./storage";
import { eventually } from "./wait";

type Env = Record<string, string>;
type Started = { server: TestServer; storage: Env };

/** Lends servers to one file after another, since starting one and loading its pages takes seconds. */
export function sharedServers() {
  const idle = new Map<string, Started>();

  async function startOrReuse(env: Env, firstUser: Env): Promise<Started> {
    const kept = idle.get(JSON.stringify(env));
    idle.delete(JSON.stringify(env));
    if (!kept) {
      const storage = await freshStorage();
      return { storage, server: await startServer({ ...storage, ...env, ...firstUser }) };
    }
    const settings = loadSettings({ ...kept.storage, ...firstUser });
    const database = await openDatabase(settings, root);
    await createInitialUser(settings).finally(database.close);
    return kept;
  }

  return {
    /** A server with the settings `env`, and no account but the one that the start-up variables `firstUser` make. */
    async borrow(env: Env, firstUser: Env) {
      const { server, storage } = await startOrReuse(env, firstUser);
      async function giveBack() {
        server.assertAlive();
        // Only its own server can reach an embedded database.
        if (!storage.DATABASE_URL) return void (await server.stop());
        idle.set(JSON.stringify(env), { server, storage });
        // Tried again if it deadlocks with a run that is still ending.
        await eventually(() =>
          sql(storage.DATABASE_URL, "DELETE FROM workspaces; DELETE FROM users; DELETE FROM rate_limits"),
        );
      }
      return { server, giveBack };
    },
    stop: () => Promise.all([...idle.values()].map(({ server }) => server.kill())),
  };
}
