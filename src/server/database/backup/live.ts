// Only one process can open the embedded database, and a backup would hold its one connection for many seconds. So
// while a server runs, `carillon backup` copies the files and reads the copy, which recovers as after a crash. That is
// how PostgreSQL's own base backups work: the log, copied last, mends whatever changed during the copying.
import { closeSync, constants } from "node:fs";
import { copyFile, mkdir, readdir, readFile, rm, stat, statfs } from "node:fs/promises";
import path from "node:path";
import { waitForLock } from "fs-native-extensions";
import { StartupError } from "../../startup-error";
import { copyFolder, databaseFolder, openMaintenanceLock } from "../embedded";

const LOG = "pg_wal";
const CONTROL = path.join("global", "pg_control");
const ATTEMPTS = 3;
/** What the server must still be able to write, since it stops on a full disk. */
const SPARE_BYTES = 200_000_000;

/** Lends a data folder that has the database as it stood at one instant. */
export async function withCopy<Result>(dataDir: string, work: (copy: string) => Promise<Result>): Promise<Result> {
  const [from, copy] = [databaseFolder(dataDir), copyFolder(dataDir)];
  const lock = openMaintenanceLock(dataDir);
  await waitForLock(lock);
  try {
    for (let attempt = 0; attempt < ATTEMPTS; attempt += 1) {
      await rm(copy, { recursive: true, force: true });
      await checkRoom(from);
      if (await copyDatabase(from, databaseFolder(copy))) return await work(copy);
    }
    throw new StartupError("The database changed too fast to be copied. Try again, or stop the server first.");
  } finally {
    await rm(copy, { recursive: true, force: true }).finally(() => closeSync(lock));
  }
}

/** False if a checkpoint came meanwhile, which may have dropped some of the log. The lock makes that rare. */
async function copyDatabase(from: string, to: string): Promise<boolean> {
  const control = await readFile(path.join(from, CONTROL));
  await copyTree(from, to);
  await copyTree(path.join(from, LOG), path.join(to, LOG));
  return control.equals(await readFile(path.join(from, CONTROL)));
}

const unlessGone = (error: NodeJS.ErrnoException): undefined => {
  if (error.code !== "ENOENT") throw error;
};

/** All but the log's folder. */
async function copyTree(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true, mode: 0o700 });
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
    if (!entry.isDirectory()) await copyFile(source, target, constants.COPYFILE_FICLONE).catch(unlessGone);
    else if (entry.name !== LOG) await copyTree(source, target).catch(unlessGone);
  }
}

async function checkRoom(folder: string): Promise<void> {
  let needed = SPARE_BYTES;
  for (const name of await readdir(folder, { recursive: true }))
    needed += (await stat(path.join(folder, name)).catch(unlessGone))?.size ?? 0;
  const { bavail, bsize } = await statfs(folder);
  if (bavail * bsize >= needed) return;
  throw new StartupError(
    `A backup of a running server needs ${Math.ceil(needed / 1e6)} MB free beside ${folder}. Make room, or stop the server first.`,
  );
}
