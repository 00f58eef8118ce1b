import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import pg from "pg";
import { StartupError } from "../../startup-error";
import { appliedMigrations } from "../migrate";
import { BATCH_BYTES, FORMAT, type Header, type Marker } from "./format";
import { DERIVED, inLongTransaction, listTables, type Table } from "./tables";

/** How many rows each table has. */
type RowCounts = Record<string, number>;

const AS_TEXT = { getTypeParser: () => String } as unknown as pg.CustomTypesConfig;
const MAX_BATCH_ROWS = 5000;

const line = (value: Header | Marker | unknown[]): string => `${JSON.stringify(value)}\n`;

export const totalOf = (counts: RowCounts): number => Object.values(counts).reduce((sum, count) => sum + count, 0);

/** Writes the whole database as it stood at one instant. It changes nothing, so it can read any version's. */
export function writeBackup(client: pg.PoolClient, output: Writable, now = new Date()): Promise<RowCounts> {
  return inLongTransaction(client, async () => {
    const migrations = await appliedMigrations(client);
    if (migrations.length === 0) throw new StartupError("Carillon has never used this database. Check DATABASE_URL.");
    const counts: RowCounts = {};

    async function* lines(): AsyncGenerator<string> {
      yield line({ format: FORMAT, createdAt: now.toISOString(), migrations });
      for (const table of await listTables(client)) {
        yield line({ table: table.name, columns: table.columns.map(({ name }) => name) });
        let count = 0;
        for await (const rows of batchesOf(client, table)) {
          count += rows.length;
          yield rows.map(line).join("");
        }
        counts[table.name] = count;
      }
      yield line({ rows: totalOf(counts), sequences: await readSequences(client) });
    }

    await pipeline(lines, createGzip(), output);
    return counts;
  });
}

async function* batchesOf(client: pg.PoolClient, table: Table): AsyncGenerator<unknown[][]> {
  const columns = table.columns.map(({ name }) => pg.escapeIdentifier(name)).join(", ");
  const name = pg.escapeIdentifier(table.name);
  // A row may be a few bytes or a whole file, so the widest sets how many are read at once.
  const widest = await client.query(`SELECT max(octet_length(concat(${columns}))) AS bytes FROM ${name}`);
  const size = Math.min(MAX_BATCH_ROWS, Math.ceil(BATCH_BYTES / (widest.rows[0].bytes || 1)));

  await client.query(`DECLARE backup NO SCROLL CURSOR FOR SELECT ${columns} FROM ${name}`);
  for (;;) {
    const { rows } = await client.query({ text: `FETCH ${size} FROM backup`, rowMode: "array", types: AS_TEXT });
    if (rows.length === 0) break;
    yield rows;
  }
  await client.query("CLOSE backup");
}

async function readSequences(client: pg.PoolClient): Promise<Record<string, string>> {
  const { rows } = await client.query<[string, string]>({
    text: `SELECT sequencename, last_value FROM pg_sequences
           WHERE schemaname = current_schema() AND last_value IS NOT NULL AND sequencename !~ '${DERIVED}'`,
    rowMode: "array",
  });
  return Object.fromEntries(rows);
}
