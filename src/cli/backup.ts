import { createReadStream, existsSync } from "node:fs";
import { getPriority, setPriority } from "node:os";
import type { Writable } from "node:stream";
import pg from "pg";
import { writeWhole } from "@/server/database/backup/file";
import { openBackup } from "@/server/database/backup/format";
import { restoreBackup } from "@/server/database/backup/restore";
import { totalOf, writeBackup } from "@/server/database/backup/write";
import { databaseFolder } from "@/server/database/embedded";
import { withConnection, withSnapshot } from "@/server/database/open";
import { log } from "@/server/log";
import { secretFile } from "@/server/secret";
import { type Settings, settings } from "@/server/settings";
import { CliError, UsageError } from "./errors";
import { packageRoot as root } from "./package-root";

const STANDARD_STREAM = "-";

const placeOf = ({ DATABASE_URL, CARILLON_DATA_DIR }: Settings): string =>
  DATABASE_URL ? "PostgreSQL" : CARILLON_DATA_DIR;

export async function backUp(file: string): Promise<void> {
  const { DATABASE_URL, CARILLON_DATA_DIR: dataDir, CARILLON_SECRET } = settings();
  const isPiped = file === STANDARD_STREAM;
  if (isPiped && process.stdout.isTTY) throw new UsageError("A backup is binary. Name a file, or redirect the output.");
  if (!DATABASE_URL && !existsSync(databaseFolder(dataDir))) {
    throw new CliError(`There is no database in ${dataDir}. Set CARILLON_DATA_DIR or DATABASE_URL as for the server.`);
  }
  // Logs share standard output with the backup.
  log.level = "silent";
  // It may share a few cores with the server, whose fires come first.
  setPriority(Math.min(getPriority() + 5, 19));

  const write = async (output: Writable): Promise<number> =>
    totalOf(await withSnapshot(settings(), root, (client) => writeBackup(client, output)));

  const rows = await (isPiped ? write(process.stdout) : writeWhole(file, write)).catch(explain(`write ${file}`));
  const secret = CARILLON_SECRET || !existsSync(secretFile()) ? "CARILLON_SECRET" : secretFile();
  const report = isPiped ? console.error : console.log;
  report(`Backed up ${rows} rows from ${placeOf(settings())}. Keep ${secret} too: stored keys open only with it.`);
}

export async function restore(file: string, { withoutSecret }: { withoutSecret?: boolean }): Promise<void> {
  const input = file === STANDARD_STREAM ? process.stdin : createReadStream(file);
  const backup = await openBackup(input).catch(explain(`read ${file}`));
  const rows = await withConnection(settings(), root, (client) =>
    restoreBackup(client, backup, { root, withoutSecret }),
  )
    .catch(explain(`restore ${file}`))
    .finally(() => input.destroy());
  console.log(`Restored ${rows} rows into ${placeOf(settings())}, as they were at ${backup.header.createdAt}.`);
}

/** What the system or the database refused needs one line, and no stack. */
function explain(attempt: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    if (!error.syscall && !(error instanceof pg.DatabaseError)) throw error;
    throw new CliError(`Can't ${attempt} (${error.message}).`);
  };
}
