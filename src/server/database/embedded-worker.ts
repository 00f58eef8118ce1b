import { existsSync, fsyncSync, renameSync, rmSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { pg_buffercache } from "@electric-sql/pglite/contrib/pg_buffercache";

type NodeFileSystem = { NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } } };

const STARTUP_PACKET = 0;
const ERROR_RESPONSE = "E".charCodeAt(0);
const folder = workerData as string;

// PGlite starts with fsync off (-F), and its fdatasync does nothing.
const SYNCING = [...PGlite.defaultStartParams.filter((param) => param !== "-F"), "-c", "wal_sync_method=fsync"];
// Filling each new file of the log with 16 MB of zeros would hold up whichever commit needs it.
const DURABLE = [...SYNCING, "-c", "wal_init_zero=off"];
// A backup's copy is thrown away, and syncing it would keep the disk from the server's commits.
const startParams = process.argv.includes("--copy") ? PGlite.defaultStartParams : DURABLE;

/** Made under another name, so that a first start that is cut short leaves no half a database. */
async function createDatabase(): Promise<void> {
  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  renameSync(draft, folder);
}

if (!existsSync(folder)) await createDatabase();
const database = await PGlite.create(folder, { startParams, extensions: { pg_buffercache } });
(database.Module as unknown as NodeFileSystem).NODEFS.stream_ops.fsync = ({ nfd }) => {
  if (nfd !== undefined) fsyncSync(nfd);
  return 0;
};

/** Only the streaming call leaves replies alone. The others also parse them, and keep what they parsed for good. */
async function execute(message: Uint8Array): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  await database.execProtocolRawStream(message, { syncToFs: false, onRawData: (piece) => pieces.push(piece.slice()) });
  return Buffer.concat(pieces);
}

let greeting: Buffer | undefined;

async function answer(message: Uint8Array): Promise<Buffer> {
  if (message[0] !== STARTUP_PACKET) return execute(message);
  // There is one session for good. A client that reconnects must not inherit the last one's open transaction.
  if (greeting) await execute(Buffer.from("Q\0\0\0\x0dROLLBACK\0", "latin1"));
  greeting ??= await execute(message);
  return greeting;
}

/** After a FATAL or PANIC error PostgreSQL would have exited. PGlite goes on, and never answers again. */
function throwIfFatal(bytes: Buffer): void {
  for (let at = 0; at + 5 <= bytes.length; at += 1 + bytes.readUInt32BE(at + 1)) {
    if (bytes[at] !== ERROR_RESPONSE) continue;
    const fields = bytes.toString("utf8", at + 5, at + 1 + bytes.readUInt32BE(at + 1)).split("\0");
    if (fields.includes("VFATAL") || fields.includes("VPANIC")) {
      throw new Error(fields.find((field) => field.startsWith("M"))?.slice(1));
    }
  }
}

parentPort?.on("message", async (message: Uint8Array | "stop") => {
  if (message === "stop") {
    await database.close();
    process.exit(0);
  }
  const reply = await answer(message);
  throwIfFatal(reply);
  // A small Buffer is a view of a shared pool, all of which would be copied.
  if (reply.length > 0) parentPort?.postMessage(new Uint8Array(reply));
});
parentPort?.postMessage("ready");
