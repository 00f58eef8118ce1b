import { closeSync, mkdirSync, openSync } from "node:fs";
import { rm } from "node:fs/promises";
import path from "node:path";
import { Duplex } from "node:stream";
import { Worker } from "node:worker_threads";
import { tryLock } from "fs-native-extensions";
import type { Pool, PoolConfig } from "pg";
import { log } from "../log";
import { StartupError } from "../startup-error";
import { keepThread } from "./embedded-thread";
import { checkpoint, type Postponed, vacuum } from "./maintenance";

export type EmbeddedDatabase = {
  poolConfig: PoolConfig;
  maintainThrough(pool: Pool): void;
  stop(): Promise<void>;
};

// Not a whole minute, so that it doesn't meet the same fires each time.
const MAINTENANCE_EVERY_MS = 53_000;

export class FolderInUse extends StartupError {}

export const databaseFolder = (dataDir: string): string => path.join(dataDir, "database");
export const copyFolder = (dataDir: string): string => path.join(dataDir, "spool");

/** Starts PGlite in a worker thread, where a long query can't stall the server, and offers it to `pg` as one socket. */
export async function startEmbedded(dataDir: string, root: string, isCopy = false): Promise<EmbeddedDatabase> {
  const lock = lockFolder(dataDir);
  const spawn = (): Worker =>
    new Worker(path.join(root, "dist", "embedded-worker.mjs"), {
      workerData: databaseFolder(dataDir),
      argv: isCopy ? ["--copy"] : [],
    });
  const thread = await keepThread(dataDir, spawn);

  let maintenance: NodeJS.Timeout | undefined;
  return {
    poolConfig: {
      stream: () => new WorkerSocket(thread.worker),
      user: "postgres",
      database: "postgres",
      ssl: false,
      max: 1,
      idleTimeoutMillis: 0,
    },
    maintainThrough(pool) {
      const postponed: Postponed = new Map();
      const run = async (): Promise<void> => {
        await maintain(pool, dataDir, postponed).catch((err) => {
          if (!pool.ending) log.error({ err }, "Database maintenance failed");
        });
        if (!pool.ending) maintenance = setTimeout(run, MAINTENANCE_EVERY_MS).unref();
      };
      maintenance = setTimeout(run, MAINTENANCE_EVERY_MS).unref();
    },
    async stop() {
      clearTimeout(maintenance);
      await thread.stop();
      closeSync(lock);
    },
  };
}

/** PGlite would let two processes write one folder. The system drops this lock when its holder dies. */
function lockFolder(dataDir: string): number {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const lock = openSync(path.join(dataDir, "lock"), "a");
  if (tryLock(lock)) return lock;
  closeSync(lock);
  throw new FolderInUse(`Another Carillon is using ${dataDir}. Stop it, or set CARILLON_DATA_DIR to another folder.`);
}

/** A backup holds this lock while it has a copy of the database, and maintenance then waits. */
export const openMaintenanceLock = (dataDir: string): number => openSync(path.join(dataDir, "maintenance.lock"), "a");

async function maintain(pool: Pool, dataDir: string, postponed: Postponed): Promise<void> {
  const lock = openMaintenanceLock(dataDir);
  try {
    if (!tryLock(lock)) return;
    // A backup that was killed leaves it behind.
    await rm(copyFolder(dataDir), { recursive: true, force: true });
    await vacuum(pool, postponed);
    await checkpoint(pool, databaseFolder(dataDir));
  } finally {
    closeSync(lock);
  }
}

/** As much of a socket as `pg` uses. It ends each batch of messages with a cork, so a batch crosses as one buffer. */
class WorkerSocket extends Duplex {
  private readonly receive = (reply: Uint8Array): void => void this.push(reply);
  private readonly fail = (error: Error): void => void this.destroy(error);

  constructor(private readonly worker: Worker | null) {
    super();
    worker?.on("message", this.receive).on("error", this.fail);
  }

  connect(): void {
    queueMicrotask(() => (this.worker ? this.emit("connect") : this.fail(new Error("The database's disk is full"))));
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}

  override _read(): void {}

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    this.worker?.postMessage(new Uint8Array(Buffer.concat(chunks.map(({ chunk }) => chunk))));
    done();
  }

  override _final(done: () => void): void {
    done();
    this.destroy();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.worker?.off("message", this.receive).off("error", this.fail);
    done(error);
  }
}
