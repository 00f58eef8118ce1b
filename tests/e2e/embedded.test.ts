import { once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";
import { Worker } from "node:worker_threads";
import { protocol } from "@electric-sql/pglite";
import pg from "pg";
import { expect, it } from "vitest";
import { copyFolder, databaseFolder, startEmbedded } from "@/server/database/embedded";
import { checkpoint, vacuum } from "@/server/database/maintenance";
import { withSnapshot } from "@/server/database/open";
import { parseSettings } from "@/server/settings";
import { root } from "../support/programs";
import { freshStorage } from "../support/storage";
import { eventually } from "../support/wait";

it("keeps the embedded database from growing under updates, and syncs its commits", async () => {
  const { CARILLON_DATA_DIR } = await freshStorage("embedded");
  const embedded = await startEmbedded(CARILLON_DATA_DIR, root);
  const pool = new pg.Pool(embedded.poolConfig);
  const one = async (text: string) => Object.values((await pool.query(text)).rows[0])[0];
  try {
    expect([await one("SHOW fsync"), await one("SHOW wal_sync_method")]).toEqual(["on", "fsync"]);
    await pool.query("CREATE TABLE churn AS SELECT generate_series(1, 5000) AS n; CREATE INDEX ON churn (n)");
    // Upkeep asks when the next fire is.
    await pool.query("CREATE TABLE tasks (status text, next_run_at timestamptz)");
    const sizes = [];
    for (let round = 0; round < 10; round += 1) {
      await pool.query("UPDATE churn SET n = n + 1");
      await vacuum(pool, new Map());
      await checkpoint(pool, databaseFolder(CARILLON_DATA_DIR));
      sizes.push(Number(await one("SELECT pg_relation_size('churn')")));
    }
    expect(sizes.at(-1)).toBeLessThanOrEqual(sizes[0] * 1.2);
    expect(Number(await one("SELECT vacuum_count FROM pg_stat_user_tables WHERE relname = 'churn'"))).toBe(10);
  } finally {
    await pool.end();
    await embedded.stop();
  }
});

it("keeps nothing of the replies that it has sent", async () => {
  const heapMb = 48;
  const { CARILLON_DATA_DIR } = await freshStorage("embedded");
  const worker = new Worker(path.join(root, "dist", "embedded-worker.mjs"), {
    workerData: databaseFolder(CARILLON_DATA_DIR),
    resourceLimits: { maxOldGenerationSizeMb: heapMb },
  });
  async function ask(message: Uint8Array) {
    worker.postMessage(message);
    return (await once(worker, "message"))[0];
  }
  try {
    await once(worker, "message");
    await ask(protocol.serialize.startup({ user: "postgres", database: "postgres" }));
    for (let sentMb = 0; sentMb < heapMb * 2; sentMb += 1) {
      const reply = await ask(protocol.serialize.query("SELECT repeat('x', 10000) FROM generate_series(1, 100)"));
      expect(reply.length).toBeGreaterThan(1_000_000);
    }
  } finally {
    await worker.terminate();
  }
});

it("backs up one instant of a database that is in use, while writes go on", async () => {
  const storage = await freshStorage("embedded");
  const embedded = await startEmbedded(storage.CARILLON_DATA_DIR, root);
  const pool = new pg.Pool(embedded.poolConfig);
  let [written, isOver] = [0, false];
  async function keepWriting() {
    for (; !isOver; written += 1) await pool.query("INSERT INTO entries VALUES (1); UPDATE total SET n = n + 1");
  }
  try {
    await pool.query("CREATE TABLE entries AS SELECT 1 AS n; CREATE TABLE total AS SELECT 1 AS n");
    const writing = keepWriting();
    await eventually(() => expect(written).toBeGreaterThan(10));
    const before = written;
    const copied = await withSnapshot(parseSettings(storage), root, async (client) => {
      isOver = true;
      return (await client.query("SELECT n, (SELECT sum(n)::int FROM entries) AS sum FROM total")).rows[0];
    });
    await writing;

    expect(copied.sum).toBe(copied.n);
    expect([copied.n > before, written > copied.n]).toEqual([true, true]);
    expect(existsSync(copyFolder(storage.CARILLON_DATA_DIR))).toBe(false);
  } finally {
    isOver = true;
    await pool.end();
    await embedded.stop();
  }
});
