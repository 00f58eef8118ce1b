import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { PoolClient } from "pg";
import { StartupError } from "../startup-error";

// Prisma's own lock and table, so that its CLI and this code can be used on the same database.
const PRISMA_LOCK = 72_707_369;
const CREATE_LEDGER = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz,
  migration_name varchar(255) NOT NULL, logs text, rolled_back_at timestamptz,
  started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0)`;

const folderIn = (root: string): string => path.join(root, "prisma", "migrations");

/** The migrations that this build has, oldest first. */
export function knownMigrations(root: string): string[] {
  const folders = readdirSync(folderIn(root), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.map((folder) => folder.name).sort();
}

/** None for a database that Carillon has never opened. */
export async function appliedMigrations(client: PoolClient): Promise<string[]> {
  const { rowCount } = await client.query("SELECT WHERE to_regclass('_prisma_migrations') IS NOT NULL");
  if (rowCount === 0) return [];
  const { rows } = await client.query<{ name: string }>(
    "SELECT migration_name AS name FROM _prisma_migrations WHERE finished_at IS NOT NULL",
  );
  return rows.map((row) => row.name).sort();
}

/** Says what a start that may take minutes is doing. */
export type Tell = (line: string) => void;

/** Applies each of `names` that the database lacks, whole or not at all. */
export async function migrate(
  client: PoolClient,
  root: string,
  names = knownMigrations(root),
  tell?: Tell,
): Promise<void> {
  const waiting = setTimeout(() => tell?.("Waiting for another server to finish upgrading the database."), 2000);
  await client.query("SELECT pg_advisory_lock($1)", [PRISMA_LOCK]).finally(() => clearTimeout(waiting));
  try {
    await client.query(CREATE_LEDGER).catch((error: Error) => {
      throw new StartupError(`Can't create tables (${error.message}). Make DATABASE_URL's user the database's owner.`);
    });
    const applied = await appliedMigrations(client);
    if (applied.length === 0) await checkEncoding(client);
    const unknown = applied.find((name) => !names.includes(name));
    if (unknown)
      throw new StartupError(`This database is from a newer Carillon (it has ${unknown}). Upgrade Carillon.`);

    const lacking = names.filter((name) => !applied.includes(name));
    // A new database is made in a moment.
    const say = applied.length > 0 && lacking.length > 0 ? tell : undefined;
    say?.("Upgrading the database, which takes longer the more it holds. A stop is safe: the next start goes on.");
    for (const [index, name] of lacking.entries()) {
      say?.(`Upgrading the database: step ${index + 1} of ${lacking.length} (${name})`);
      await apply(client, name, readFileSync(path.join(folderIn(root), name, "migration.sql"), "utf8"));
    }
    say?.("The database is upgraded.");
  } finally {
    await client.query("SELECT pg_advisory_unlock($1)", [PRISMA_LOCK]).catch(() => {});
  }
}

/** Any other would refuse some of what people write, or miscount and mismatch it. */
async function checkEncoding(client: PoolClient): Promise<void> {
  const { server_encoding: encoding } = (await client.query("SHOW server_encoding")).rows[0];
  if (encoding === "UTF8") return;
  throw new StartupError(
    `This database's encoding is ${encoding}. Create one with ENCODING 'UTF8' TEMPLATE template0, and name it in DATABASE_URL.`,
  );
}

async function apply(client: PoolClient, name: string, sql: string): Promise<void> {
  // A limit that suits the operator's queries would fail the upgrade at every start.
  await client.query("BEGIN; SET LOCAL statement_timeout = 0; SET LOCAL work_mem = '32MB'");
  try {
    await client.query(sql);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), createHash("sha256").update(sql).digest("hex"), name],
    );
    await client.query("COMMIT");
  } catch (error) {
    // It fails too if the connection is what was lost.
    await client.query("ROLLBACK").catch(() => {});
    const { message, code } = error as NodeJS.ErrnoException;
    throw new StartupError(`Migration ${name} failed and was undone (${message}). ${adviceOn(code)}`);
  }
}

function adviceOn(code = ""): string {
  if (code === "53100") return "Free as much disk space as the database takes, and start again.";
  // Such as a table that is there already.
  return code.startsWith("42") ? "Give Carillon a database of its own." : "Start again to go on from there.";
}
