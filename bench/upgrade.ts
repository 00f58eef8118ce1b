// Starts this version on the data of 0.1.0, once undisturbed and once with a kill in the middle of a migration.
import { mkdtempSync } from "node:fs";
import { withConnection } from "@/server/database/open";
import { loadSettings } from "@/server/settings";
import { freePort } from "../tests/support/net";
import { createDatabase } from "../tests/support/postgres";
import { root } from "../tests/support/programs";
import { launch, restClient } from "../tests/support/server";
import { fillAsReleased, RARE_WORD } from "./released-data";
import { count, type Finding, seconds } from "./report";
import { CARILLON_SECRET, type Lab, momentWhen, sleepUntil, usageOf } from "./rig";

type Kind = "postgres" | "embedded";
type Env = Record<string, string>;

const RUNS = Number(process.env.BENCH_RUNS ?? 1_000_000);
/** The migration that rewrites every run. */
const LONGEST = "run_origins";
const STOCK = `SELECT (SELECT count(*) FROM messages) AS messages, (SELECT count(*) FROM inbox_items) AS items,
  (SELECT count(*) FROM run_steps) AS steps, count(*) AS runs, sum(hashtext(concat(id, status, output))) AS hash FROM runs`;

function start(env: Env): ReturnType<typeof launch> & { printed(text: string): Promise<number> } {
  const server = launch(env);
  const printed = (text: string): Promise<number> =>
    momentWhen(async () => {
      if (server.child.exitCode !== null) throw new Error(`The server ended: ${server.output.stderr}`);
      return server.output.stdout.includes(text);
    }, 5);
  return { ...server, printed };
}

async function killInMigration(env: Env): Promise<void> {
  const server = start(env);
  await sleepUntil((await server.printed(LONGEST)) + 100);
  server.child.kill("SIGKILL");
  await server.exited;
}

async function measure(lab: Lab, kind: Kind, runs: number, isKilled: boolean): Promise<Finding> {
  const PORT = String(await freePort());
  const DATABASE_URL = kind === "postgres" ? await createDatabase(lab.postgresUrl) : "";
  const env = { PORT, DATABASE_URL, CARILLON_SECRET, CARILLON_DATA_DIR: mkdtempSync(`${lab.scratch}/`) };
  const takeStock = (): Promise<string> =>
    withConnection(loadSettings(env), root, async (client) => JSON.stringify((await client.query(STOCK)).rows));
  await withConnection(loadSettings(env), root, (client) => fillAsReleased(client, runs));
  const before = await takeStock();
  if (isKilled) await killInMigration(env);

  const server = start(env);
  let [measured, beside] = ["", ""];
  try {
    const began = await server.printed("Upgrading the database");
    if (
      isKilled &&
      !(await server.printed("step 1 of").then(() => server.output.stdout.match(`step 1 of.*${LONGEST}`)))
    )
      throw new Error(`The kill missed the migration: ${server.output.stdout}`);
    measured = seconds((await server.printed("The database is upgraded")) - began);
    const ready = await server.printed("Carillon is ready");
    beside = `${Math.round(usageOf(server.child.pid).peakMegabytes)} MB at its peak`;
    // Until the index is built a rare word means reading every text, which takes minutes at the full size.
    if (isKilled) {
      const found = await restClient(`http://127.0.0.1:${PORT}`)("GET", `/conversations?search=${RARE_WORD}`);
      if (found.body.items?.length !== 1) throw new Error(`The search gave ${JSON.stringify(found.body)}`);
      beside += `; a search before the index is built ${seconds(Date.now() - ready)}`;
    }
  } finally {
    server.child.kill("SIGTERM");
    await server.exited;
  }
  const work = `Migrating ${count(runs)} runs from 0.1.0, ${kind}${isKilled ? ", the rest after a kill" : ""}`;
  return { work, measured, beside, target: ["nothing lost", before === (await takeStock())] };
}

export async function upgrade(lab: Lab): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const kind of ["postgres", "embedded"] as const) {
    findings.push(await measure(lab, kind, kind === "postgres" ? RUNS : RUNS / 10, false));
    findings.push(await measure(lab, kind, 50_000, true));
  }
  return findings;
}
