import { describe, expect, inject, it } from "vitest";
import { pruneInngest } from "@/drivers/dispatcher/prune";
import { createDatabase, sql } from "../../support/postgres";

// These tables are made up. `npm run chaos -- --only inngest` prunes a real server's, and fails if it leaves one alone.

const OLD = "now() - interval '3 days'";
const inMs = (instant: string) => `(extract(epoch FROM ${instant}) * 1000)::bigint`;
const OWN_TABLES = "CREATE TABLE apps AS SELECT 'js' AS sdk_language; CREATE TABLE functions AS SELECT 'fire' AS slug;";
const EVENTS = `
  CREATE TABLE events (received_at timestamp);
  INSERT INTO events SELECT ${OLD} FROM generate_series(1, 10001) UNION ALL SELECT now();`;

async function givenDatabase(tables: string) {
  const url = await createDatabase(inject("postgresUrl"));
  await sql(url, tables);
  const rowsIn = async (...names: string[]) =>
    (await sql(url, `SELECT ARRAY[${names.map((name) => `(SELECT count(*)::int FROM ${name})`)}] AS rows`))[0].rows;
  return { url, rowsIn };
}

describe.runIf(inject("database") === "postgres")("pruning Inngest's database", () => {
  it("deletes only old history, from two servers at once, and leaves alone each table that has changed", async () => {
    const { url, rowsIn } = await givenDatabase(`${OWN_TABLES} ${EVENTS}
      CREATE TABLE trace_runs AS SELECT unnest(ARRAY[${inMs(OLD)}, ${inMs("now()")}]) AS queued_at;
      CREATE TABLE spans AS SELECT 1 AS start_time;
      CREATE TABLE history AS SELECT (${OLD})::timestamp AS made_at;
      CREATE TABLE function_runs (id int PRIMARY KEY, run_started_at timestamp);
      CREATE TABLE sleeps (run_id int REFERENCES function_runs ON DELETE CASCADE);
      INSERT INTO function_runs VALUES (1, ${OLD}); INSERT INTO sleeps VALUES (1);`);

    const [first, second] = await Promise.all([pruneInngest(url, 1), pruneInngest(url, 1)]);
    expect(first.deleted + second.deleted).toBe(10_002);
    expect(first.leftAlone).toEqual(expect.arrayContaining(["spans", "history", "function_runs", "traces"]));
    expect(await rowsIn("events", "trace_runs", "spans", "history", "sleeps", "apps")).toEqual([1, 1, 1, 1, 1, 1]);
  });

  it("deletes nothing from a database that is not Inngest's", async () => {
    const { url, rowsIn } = await givenDatabase(EVENTS);
    await expect(pruneInngest(url, 1)).rejects.toThrow("does not have Inngest's tables");
    expect(await rowsIn("events")).toEqual([10_002]);
  });
});
