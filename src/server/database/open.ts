import type { Socket } from "node:net";
import type pg from "pg";
import { shareChanges } from "../changes";
import { watchForFullDisk } from "../full-disk";
import { log } from "../log";
import type { Settings } from "../settings";
import { StartupError } from "../startup-error";
import { withCopy } from "./backup/live";
import { attachPool } from "./client";
import { type EmbeddedDatabase, FolderInUse, startEmbedded } from "./embedded";
import { knownMigrations, migrate, type Tell } from "./migrate";
import { RankedPool } from "./pool";
import { checkSecret, claimSecret } from "./secret-check";
import { withVerifiedTls } from "./server-url";
import { PREPARE_SESSION } from "./session-settings";

type Work<Result> = (client: pg.PoolClient) => Promise<Result>;

export type OpenDatabase = { lend<Result>(work: Work<Result>): Promise<Result>; close(): Promise<void> };
type Connected = OpenDatabase & { pool: pg.Pool; embedded: EmbeddedDatabase | null };

// A frozen server must not keep the queue's lock, and compiling a query costs more than running any of ours.
const SHARED_SERVER = "SET idle_in_transaction_session_timeout = '20s'; SET jit = off";
/** Of the pool's connections, those that only claims and starts may take. */
const RESERVED = 2;
const SERVER_POOL = { max: 12, connectionTimeoutMillis: 20_000, keepAlive: true, keepAliveInitialDelayMillis: 10_000 };

/** Connects, checks the secret, migrates and makes `db()` usable. `root` is the folder that holds `prisma` and `dist`. */
export async function openDatabase(settings: Settings, root: string, tell?: Tell): Promise<OpenDatabase> {
  const { pool, embedded, lend, close } = await connect(settings, root);
  await lend(async (client) => {
    // First, so that a start that is refused leaves the database as the last version knew it.
    await checkSecret(client);
    // Or a killed server's migration would run on, and hold up the next start. Not every PostgreSQL can check.
    if (!embedded) await client.query("SET client_connection_check_interval = '1s'").catch(() => {});
    await migrate(client, root, knownMigrations(root), tell);
    await claimSecret(client);
  }).catch(async (error) => {
    await close();
    throw error;
  });
  // Only now, since a migration may rightly take any time.
  if (!embedded) dropSilentConnections(pool, settings.CARILLON_DATABASE_TIMEOUT_SECONDS);

  attachPool(pool);
  embedded?.maintainThrough(pool);
  const stopSharing = settings.DATABASE_URL ? shareChanges(withVerifiedTls(settings.DATABASE_URL)) : undefined;
  return {
    lend,
    async close() {
      await stopSharing?.();
      await close();
    },
  };
}

/** Lends one connection to the database as it stands, unmigrated. */
export async function withConnection<Result>(settings: Settings, root: string, work: Work<Result>): Promise<Result> {
  const { lend, close } = await connect(settings, root);
  return lend(work).finally(close);
}

/** The same for reading only. If a server has the embedded database, it is a connection to a copy. */
export function withSnapshot<Result>(settings: Settings, root: string, work: Work<Result>): Promise<Result> {
  return withConnection(settings, root, work).catch((error) => {
    if (!(error instanceof FolderInUse)) throw error;
    return withCopy(settings.CARILLON_DATA_DIR, async (copy) => {
      const { lend, close } = await connect({ ...settings, CARILLON_DATA_DIR: copy }, root, true);
      return lend(work).finally(close);
    });
  });
}

async function connect(settings: Settings, root: string, isCopy = false): Promise<Connected> {
  const embedded = settings.DATABASE_URL ? null : await startEmbedded(settings.CARILLON_DATA_DIR, root, isCopy);
  const config: pg.PoolConfig = {
    ...(embedded?.poolConfig ?? { ...SERVER_POOL, connectionString: withVerifiedTls(settings.DATABASE_URL ?? "") }),
    onConnect: async (client) => {
      // The failing query reports a lost connection. With no listener, it would also end the process.
      client.on("error", () => {});
      (client as pg.Client).connection.on("errorMessage", watchForFullDisk);
      await client.query(embedded ? PREPARE_SESSION : `${PREPARE_SESSION}; ${SHARED_SERVER}`);
    },
  };
  const pool = new RankedPool(config, embedded ? 0 : RESERVED);
  pool.on("error", (error) => log.warn({ cause: error.message }, "Lost an idle database connection"));

  return {
    pool,
    embedded,
    async lend(work) {
      const client = embedded ? await pool.connect() : await connectToServer(pool);
      return work(client).finally(() => client.release());
    },
    async close() {
      await pool.end();
      await embedded?.stop();
    },
  };
}

/** After a failover, nothing may ever tell a query that its host has gone. The engine would wait with it. */
function dropSilentConnections(pool: pg.Pool, seconds: number): void {
  const socketOf = (client: pg.PoolClient): Socket => (client as pg.Client).connection.stream as Socket;
  pool.on("acquire", (client) => {
    const socket = socketOf(client).setTimeout(seconds * 1000);
    if (socket.listenerCount("timeout") > 0) return;
    socket.on("timeout", () => socket.destroy(new Error(`The database said nothing for ${seconds} s`)));
  });
  pool.on("release", (_error, client) => socketOf(client).setTimeout(0));
}

async function connectToServer(pool: pg.Pool): Promise<pg.PoolClient> {
  try {
    return await pool.connect();
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    const advice = adviceOn(message, code);
    throw new StartupError(`Can't connect to PostgreSQL (${message || code}). Check DATABASE_URL${advice}.`);
  }
}

function adviceOn(message: string, code?: string): string {
  if (code === "ERR_INVALID_URL") return ", and percent-encode any # / ? or @ in its password";
  if (!/\bSSL\b|certificate/i.test(message)) return "";
  return ": add ?sslrootcert=FILE for a private authority, ?sslmode=no-verify to skip the check, or ?sslmode=disable for no TLS";
}
