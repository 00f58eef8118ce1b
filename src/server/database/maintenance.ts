// PGlite has no background processes, so this does the work of autovacuum and the checkpointer. Each statement here
// holds the one connection, so it is kept short, or else put where no fire is due.
import { open, readdir, stat } from "node:fs/promises";
import path from "node:path";
import type { Pool } from "pg";
import { eachSlice } from "./bulk";

/** On the slow side, for a table with its indexes. */
const VACUUM_BYTES_PER_MS = 50_000;
const BRIEF_MS = 30;
const LONGEST_WAIT_MS = 3_600_000;
const SMALL_CHECKPOINT_BYTES = 500_000;
/** It syncs about a hundred files, even if they have been already. */
const CHECKPOINT_MS = 300;
/** Well before PostgreSQL would make one itself, unprepared. */
const LATEST_CHECKPOINT = { bytes: 256_000_000, ms: 600_000 };

/** Since when each table has waited for a gap between fires. */
export type Postponed = Map<string, number>;

type Stale = { name: string; bytes: number; hasOutgrownStatistics: boolean };

/** A vacuum can't be cut into slices. One that has found no gap for an hour goes ahead regardless. */
export async function vacuum(pool: Pool, postponed: Postponed): Promise<void> {
  // Nothing else publishes the last second's counts.
  await pool.query("SELECT pg_stat_force_next_flush()");
  const { rows } = await pool.query<Stale>(
    `SELECT relid::regclass::text AS name, pg_total_relation_size(relid)::float8 AS bytes,
            n_mod_since_analyze > 200 + n_live_tup / 2 AS "hasOutgrownStatistics"
     FROM pg_stat_user_tables
     WHERE greatest(n_dead_tup, n_mod_since_analyze) > 200 + n_live_tup / 10 OR relid::regclass::text = ANY($1)`,
    [[...postponed.keys()]],
  );
  for (const { name, bytes, hasOutgrownStatistics } of rows) {
    const since = postponed.get(name) ?? Date.now();
    const takesMs = bytes / VACUUM_BYTES_PER_MS;
    if (
      takesMs < BRIEF_MS ||
      Date.now() - since > LONGEST_WAIT_MS ||
      !(await isFireDueBy(pool, Date.now() + takesMs))
    ) {
      postponed.delete(name);
      await pool.query(`VACUUM (ANALYZE) ${name}`);
      continue;
    }
    postponed.set(name, since);
    // Plans can't wait, and a small sample is quick.
    if (hasOutgrownStatistics) await pool.query(`SET LOCAL default_statistics_target = 3; ANALYZE ${name}`);
  }
}

async function isFireDueBy(pool: Pool, instant: number): Promise<boolean> {
  const sql = "SELECT min(next_run_at) <= $1 AS due FROM tasks WHERE status = 'active'";
  return (await pool.query(sql, [new Date(instant)])).rows[0].due === true;
}

/** Temporary, so that the schema stays the same as on PostgreSQL. */
const BUFFER_FUNCTIONS = `
  CREATE OR REPLACE FUNCTION pg_temp.buffers() RETURNS SETOF record
    LANGUAGE c AS '$libdir/pg_buffercache', 'pg_buffercache_pages';
  CREATE OR REPLACE FUNCTION pg_temp.evict(int, OUT evicted bool, OUT flushed bool)
    LANGUAGE c STRICT AS '$libdir/pg_buffercache', 'pg_buffercache_evict'`;
const DIRTY_BUFFERS = `
  SELECT coalesce(array_agg(id), '{}') AS ids FROM pg_temp.buffers()
    AS (id int, file oid, space oid, database oid, fork int2, block int8, is_dirty bool, uses int2, pins int)
  WHERE is_dirty`;

/**
 * A checkpoint writes every changed page and waits for the disk. Most of both is done beforehand, bit by bit, and the
 * rest is left for next time if a fire is about to be due.
 */
export async function checkpoint(pool: Pool, folder: string): Promise<void> {
  const { rows } = await pool.query(`
    SELECT (pg_current_wal_insert_lsn() - redo_lsn)::float8 AS bytes, checkpoint_time AS since FROM pg_control_checkpoint()`);
  if (rows[0].bytes > SMALL_CHECKPOINT_BYTES) {
    await pool.query(BUFFER_FUNCTIONS);
    // The second round takes what was changed during the first.
    for (let round = 0; round < 2; round += 1) {
      const { ids } = (await pool.query<{ ids: number[] }>(DIRTY_BUFFERS)).rows[0] ?? { ids: [] };
      await eachSlice(ids, (slice) => pool.query("SELECT count(pg_temp.evict(id)) FROM unnest($1::int[]) id", [slice]));
      await syncFiles(path.join(folder, "base"), rows[0].since);
    }
  }
  const mayWait = rows[0].bytes < LATEST_CHECKPOINT.bytes && Date.now() - rows[0].since < LATEST_CHECKPOINT.ms;
  if (!mayWait || !(await isFireDueBy(pool, Date.now() + CHECKPOINT_MS))) await pool.query("CHECKPOINT");
}

/** Only a head start: the checkpoint syncs them again, and reports what fails. */
async function syncFiles(folder: string, since: Date): Promise<void> {
  const files = (await readdir(folder, { recursive: true })).map((name) => path.join(folder, name));
  const stats = await Promise.all(files.map((file) => stat(file).catch(() => null)));
  for (const name of files.filter((_, place) => stats[place]?.isFile() && stats[place].mtime >= since)) {
    const file = await open(name, "r+").catch(() => null);
    await file?.sync().finally(() => file.close());
  }
}
