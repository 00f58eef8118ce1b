import { once } from "node:events";
import { statfsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import { noteFullDisk } from "../full-disk";
import { log } from "../log";
import { StartupError } from "../startup-error";

/** Two files of the write-ahead log. */
const ROOM_TO_START = 32 * 1024 * 1024;
const LOOK_EVERY_MS = 1000;

/** `worker` is null while the database waits for room on its disk. */
type DatabaseThread = { worker: Worker | null; stop(): Promise<void> };

function lacksRoom(dataDir: string): boolean {
  const { bavail, bsize } = statfsSync(dataDir);
  return bavail * bsize < ROOM_TO_START;
}

/** Keeps the embedded database's thread going. PostgreSQL stops when it can't write its log, and recovers at its next start. */
export async function keepThread(dataDir: string, spawn: () => Worker): Promise<DatabaseThread> {
  let isStopped = false;
  let restarting: Promise<void> | undefined;

  async function start(): Promise<void> {
    const worker = spawn();
    await once(worker, "message");
    thread.worker = worker.on("error", (error) => {
      thread.worker = null;
      restarting = restart(error);
    });
  }

  async function restart(cause: Error): Promise<void> {
    // Staying up with no database would look like a server that works and never fires.
    if (!lacksRoom(dataDir) && !/No space left/.test(cause.message)) {
      console.error(`The database stopped (${cause.message}). Check the disk of ${dataDir}, then start again.`);
      process.exit(1);
    }
    log.error(
      { dataDir, cause: cause.message },
      "The database's disk is full. It will start again once 32 MB are free",
    );
    do {
      noteFullDisk();
      await sleep(LOOK_EVERY_MS);
    } while (!isStopped && lacksRoom(dataDir));
    if (isStopped) return;
    const stillAway = setInterval(noteFullDisk, LOOK_EVERY_MS);
    await start()
      .finally(() => clearInterval(stillAway))
      .catch(restart);
  }

  const thread: DatabaseThread = {
    worker: null,
    async stop() {
      isStopped = true;
      await restarting;
      const { worker } = thread;
      if (!worker) return;
      worker.postMessage("stop");
      await once(worker, "exit");
    },
  };
  await start().catch((error: Error) => {
    const advice = lacksRoom(dataDir) ? "Its disk is full: free 32 MB or more" : "Restore it from a backup";
    throw new StartupError(`The database in ${dataDir} won't open (${error.message}). ${advice}.`);
  });
  return thread;
}
