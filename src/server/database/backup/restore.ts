import pg from "pg";
import { StartupError } from "../../startup-error";
import { appliedMigrations, knownMigrations, migrate } from "../migrate";
import { forgetSecret, otherSecret, recordSecret, storedKeys } from "../secret-check";
import { BATCH_BYTES, type Backup, damaged, type Entry, type Header } from "./format";
import { inLongTransaction, listTables, type Table } from "./tables";

type RestoreOptions = {
  /** The folder that holds `prisma`. */
  root: string;
  /** Go on even if the stored keys won't open with this install's secret. */
  withoutSecret?: boolean;
};

const NEW_DATABASE = "Point CARILLON_DATA_DIR at a new folder, or DATABASE_URL at a new database.";
const WRONG_SECRET =
  "The backup's stored keys won't open with this secret, so nothing was restored. Set CARILLON_SECRET to the old " +
  "install's, which is in its data folder's `secret` file unless it was set. If it is lost, add --without-secret.";
const quoted = pg.escapeIdentifier;

/**
 * Builds the tables as they were when the backup was made, fills them whole or not at all, and then applies the later
 * migrations as an upgrade would. Returns the number of rows.
 */
export async function restoreBackup(
  client: pg.PoolClient,
  { header, entries }: Backup,
  { root, withoutSecret }: RestoreOptions,
): Promise<number> {
  await checkTarget(client, header, root);
  await migrate(client, root, header.migrations);

  const { rows, hasKeys, isOtherSecret } = await inLongTransaction(client, async () => {
    const tables = await listTables(client);
    const rows = await withoutForeignKeys(client, () => fill(client, tables, entries));
    const hasKeys = (await storedKeys(client)).length > 0;
    const isOtherSecret = (await otherSecret(client)) !== undefined;
    if (hasKeys && isOtherSecret && !withoutSecret) throw new StartupError(WRONG_SECRET);
    return { rows, hasKeys, isOtherSecret };
  });

  await migrate(client, root);
  // The rows came in no order, and a search gives the newest first.
  await client.query("SELECT restart_search_index()");
  // With no keys to open, any secret will do.
  if (isOtherSecret) await (hasKeys ? recordSecret(client) : forgetSecret(client));
  // Until it has statistics, the planner takes every table for empty.
  for (const { name } of await listTables(client)) await client.query(`ANALYZE ${quoted(name)}`);
  return rows;
}

async function checkTarget(client: pg.PoolClient, { migrations }: Header, root: string): Promise<void> {
  const known = knownMigrations(root);
  const unknown = migrations.find((name) => !known.includes(name));
  if (unknown) throw new StartupError(`This backup is from a newer Carillon (it has ${unknown}). Upgrade Carillon.`);

  const applied = await appliedMigrations(client);
  if (applied.length === 0) return;
  if ((await client.query("SELECT FROM users LIMIT 1")).rowCount) {
    throw new StartupError(`This database already has users, and a restore replaces nothing. ${NEW_DATABASE}`);
  }
  if (applied.some((name) => !migrations.includes(name))) {
    throw new StartupError(`This database has newer tables than the backup. ${NEW_DATABASE}`);
  }
}

/** Tables refer to each other in circles, and only a superuser may switch the checks off. Adding them back checks all. */
async function withoutForeignKeys<Result>(client: pg.PoolClient, work: () => Promise<Result>): Promise<Result> {
  const { rows: keys } = await client.query<{ drop: string; add: string }>(`
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop,
           format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS add
    FROM pg_constraint WHERE contype = 'f' AND connamespace = to_regnamespace(quote_ident(current_schema()))`);
  await client.query(keys.map(({ drop }) => drop).join(";"));
  const result = await work();
  await client.query(keys.map(({ add }) => add).join(";"));
  return result;
}

async function fill(client: pg.PoolClient, tables: Table[], entries: AsyncIterable<Entry>): Promise<number> {
  let insert = "";
  let batch: string[] = [];
  let batchLength = 0;
  let inserted = 0;
  let expected: number | undefined;

  async function flush(): Promise<void> {
    if (batch.length > 0) inserted += (await client.query(insert, [`[${batch.join()}]`])).rowCount ?? 0;
    [batch, batchLength] = [[], 0];
  }

  for await (const entry of entries) {
    if (typeof entry === "string") {
      batch.push(entry);
      batchLength += entry.length;
      if (batchLength >= BATCH_BYTES) await flush();
      continue;
    }
    await flush();
    if ("table" in entry) {
      insert = insertInto(tables, entry.table, entry.columns);
      // A server that was started here has recorded a tick, even with no users.
      await client.query(`DELETE FROM ${quoted(entry.table)}`);
    } else {
      expected = entry.rows;
      await client.query("SELECT setval(quote_ident(key), value::bigint) FROM json_each_text($1)", [entry.sequences]);
    }
  }
  if (inserted !== expected) throw damaged("rows are missing");
  return inserted;
}

function insertInto(tables: Table[], name: string, columns: string[]): string {
  const table = tables.find((candidate) => candidate.name === name);
  const values = columns.map((column, place) => {
    const type = table?.columns.find((candidate) => candidate.name === column)?.type;
    if (!type) throw new StartupError(`The backup has ${name}.${column}, which Carillon's migrations don't make.`);
    return `(value ->> ${place})::${type}`;
  });
  return `INSERT INTO ${quoted(name)} (${columns.map(quoted).join()}) SELECT ${values.join()} FROM jsonb_array_elements($1)`;
}
