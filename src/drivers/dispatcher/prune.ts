import pg from "pg";
import { startWakeLoop } from "@/lib/wake-loop";
import { withVerifiedTls } from "@/server/database/server-url";
import { log } from "@/server/log";
import { settings } from "@/server/settings";
import type { Driver } from "../driver";

// A self-hosted Inngest never deletes its history. It runs functions from Redis, and needs none of these rows to do so.

const PRUNE_EVERY_MS = 3_600_000;
// At a first start, Inngest may not have made its tables yet.
const TRY_AGAIN_MS = 300_000;
const ROWS_AT_ONCE = 5000;
const SESSION = {
  connectionTimeoutMillis: 10_000,
  lock_timeout: 2000,
  statement_timeout: 60_000,
  query_timeout: 70_000,
};

/** Each table of history, with the column that dates a row, and its type. An `int8` counts milliseconds. */
const HISTORY = {
  events: ["received_at", "timestamp"],
  event_batches: ["executed_at", "timestamp"],
  function_runs: ["run_started_at", "timestamp"],
  function_finishes: ["created_at", "timestamp"],
  history: ["created_at", "timestamp"],
  spans: ["start_time", "timestamptz"],
  trace_runs: ["queued_at", "int8"],
  traces: ["timestamp", "timestamp"],
};
/** Tells Inngest's database from another that has a table called `events`. */
const OWN_COLUMNS = ["apps.sdk_language", "functions.slug"];

type Pruned = { deleted: number; leftAlone: string[] };

/** Deletes the history that is older than `days`. A table that is not as expected is left alone, and named. */
export async function pruneInngest(url: string, days: number, signal?: AbortSignal): Promise<Pruned> {
  const client = new pg.Client({ ...SESSION, connectionString: withVerifiedTls(url) });
  // The failing query reports a lost connection. With no listener, it would also end the process.
  client.on("error", () => {});
  try {
    await client.connect();
    const types = await readColumnTypes(client);
    if (!OWN_COLUMNS.every((name) => types.has(name))) throw new Error("This database does not have Inngest's tables");

    const pruned: Pruned = { deleted: 0, leftAlone: [] };
    for (const [table, [column, type]] of Object.entries(HISTORY)) {
      if (types.get(`${table}.${column}`) !== type) {
        pruned.leftAlone.push(table);
        continue;
      }
      const instant = "now() - $1::float8 * interval '1 day'";
      const cutoff = type === "int8" ? `(extract(epoch FROM ${instant}) * 1000)::int8` : instant;
      // Skipping what is locked lets two servers do this at once, and keeps out of Inngest's way.
      const statement = `
        DELETE FROM public.${table} WHERE ctid = ANY(ARRAY(
          SELECT ctid FROM public.${table} WHERE "${column}" < ${cutoff} LIMIT ${ROWS_AT_ONCE} FOR UPDATE SKIP LOCKED))`;
      for (let rows = ROWS_AT_ONCE; rows === ROWS_AT_ONCE && !signal?.aborted; pruned.deleted += rows)
        rows = (await client.query(statement, [days])).rowCount ?? 0;
    }
    return pruned;
  } finally {
    await client.end();
  }
}

/** The type is "other" unless its table is a plain one, in which a deletion sets nothing off. A foreign key is a trigger. */
async function readColumnTypes(client: pg.Client): Promise<Map<string, string>> {
  const { rows } = await client.query<{ name: string; type: string; isPlain: boolean }>(`
    SELECT relname || '.' || attname AS name, typname AS type,
           relkind = 'r' AND NOT (relhastriggers OR relhassubclass OR relhasrules) AS "isPlain"
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid JOIN pg_type ON pg_type.oid = atttypid
    WHERE relnamespace = 'public'::regnamespace`);
  return new Map(rows.map(({ name, type, isPlain }) => [name, isPlain ? type : "other"]));
}

/** Prunes now and each hour, if the settings name Inngest's database. */
export function startPruningInngest(): Driver | undefined {
  const { CARILLON_INNGEST_DATABASE_URL: url, CARILLON_INNGEST_HISTORY_DAYS: days } = settings();
  if (!url) return undefined;
  const stopping = new AbortController();
  const loop = startWakeLoop(async () => {
    try {
      const { deleted, leftAlone } = await pruneInngest(url, days, stopping.signal);
      if (deleted > 0) log.info({ rows: deleted }, "Deleted Inngest's old history");
      if (leftAlone.length > 0)
        log.warn({ tables: leftAlone }, "These tables of Inngest's are not as expected, so they are not pruned");
      return new Date(Date.now() + PRUNE_EVERY_MS);
    } catch (error) {
      log.warn({ cause: String(error) }, "Could not prune Inngest's history. Check CARILLON_INNGEST_DATABASE_URL");
      return new Date(Date.now() + TRY_AGAIN_MS);
    }
  });
  return {
    stop() {
      stopping.abort();
      return loop.stop();
    },
  };
}
