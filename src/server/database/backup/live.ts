import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { RequestListener, ServerResponse } from "node:http";
import path from "node:path";
import { Readable, type Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import { log } from "../../log";
import { StartupError } from "../../startup-error";
import { hashToken, newToken } from "../../tokens";
import type { OpenDatabase } from "../open";
import { totalOf, writeBackup } from "./write";

// Only one process can open the embedded database, so while a server runs, `carillon backup` asks it. The key for that
// is new at each start and lies in the data folder, so it serves only someone who could read the database anyway.

const KEY_HEADER = "x-carillon-backup-key";
const ROWS_HEADER = "x-carillon-rows";

const accessFile = (dataDir: string): string => path.join(dataDir, "server.json");
const spoolFolder = (dataDir: string): string => path.join(dataDir, "spool");

/** Answers a request that has the key with a backup, and leaves every other to `next`. */
export function offerBackups(
  database: OpenDatabase,
  dataDir: string,
  url: string,
  next: RequestListener,
): RequestListener {
  const key = newToken();
  rmSync(spoolFolder(dataDir), { recursive: true, force: true });
  mkdirSync(spoolFolder(dataDir), { mode: 0o700 });
  writeFileSync(accessFile(dataDir), JSON.stringify({ url, key }), { mode: 0o600 });

  return (request, response) => {
    const given = request.headers[KEY_HEADER];
    if (typeof given !== "string" || hashToken(given) !== hashToken(key)) return next(request, response);
    send(database, path.join(spoolFolder(dataDir), randomUUID()), response).catch((err: Error) => {
      log.error({ err }, "A backup failed");
      if (!response.headersSent) response.writeHead(500).end(err.message);
    });
  };
}

/** Through a file, because everything else waits for the one connection, and must not wait for a slow reader too. */
async function send(database: OpenDatabase, spool: string, response: ServerResponse): Promise<void> {
  try {
    const rows = totalOf(await database.lend((client) => writeBackup(client, createWriteStream(spool))));
    log.info({ rows }, "Made a backup");
    await pipeline(createReadStream(spool), response.writeHead(200, { [ROWS_HEADER]: rows }));
  } finally {
    rmSync(spool, { force: true });
  }
}

/** Returns the number of rows. */
export async function fetchBackup(dataDir: string, output: Writable): Promise<number> {
  const response = await ask(dataDir).catch(() => null);
  if (response?.status === 500)
    throw new StartupError(`The server could not make a backup (${await response.text()}).`);
  if (!response?.body || !response.headers.has(ROWS_HEADER)) {
    throw new StartupError(`Another Carillon is using ${dataDir} and doesn't answer. If it is starting, try again.`);
  }
  await pipeline(Readable.fromWeb(response.body as ReadableStream), output).catch((error) => {
    throw error.syscall ? error : new StartupError("The server stopped before the backup was whole. Try again.");
  });
  return Number(response.headers.get(ROWS_HEADER));
}

async function ask(dataDir: string): Promise<Response> {
  const { url, key } = JSON.parse(readFileSync(accessFile(dataDir), "utf8"));
  return fetch(url, { headers: { [KEY_HEADER]: key }, redirect: "manual" });
}
