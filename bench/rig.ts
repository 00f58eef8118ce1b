// What every part of the benchmark stands on: a database, filled quickly, and a real server on it.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Actor, findActor } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { callerOf } from "@/access/caller";
import { createInitialUser } from "@/features/accounts/server/initial-user";
import { db } from "@/server/database/client";
import { openDatabase } from "@/server/database/open";
import { loadSettings } from "@/server/settings";
import { createDatabase, sql, startPostgres } from "../tests/support/postgres";
import { programs, root } from "../tests/support/programs";
import { initEnv, startServer, type TestServer } from "../tests/support/server";

export type Lab = { scratch: string; postgresUrl: string; close(): Promise<void> };
export type Install = { env: Record<string, string>; url: string };

// The runner's longest sleep, after which it has seen a change that was made behind its back.
export const NOTICE_MS = 6000;
const TICK_MS = 10;
// This process fills every install, and a process has one secret.
export const CARILLON_SECRET = "the secret of every install in the benchmark";

export async function openLab(): Promise<Lab> {
  if (!programs.postgresFolder) {
    console.error("The benchmark needs PostgreSQL, and no initdb was found. Install PostgreSQL.");
    process.exit(1);
  }
  const scratch = mkdtempSync(path.join(tmpdir(), "carillon-bench-"));
  const postgres = await startPostgres(programs.postgresFolder);
  return {
    scratch,
    postgresUrl: postgres.url,
    async close() {
      await postgres.stop();
      rmSync(scratch, { recursive: true, force: true });
    },
  };
}

/** A new install with its first user. `fill` runs on its open database, before any server does. */
export async function newInstall(
  lab: Lab,
  kind: "postgres" | "embedded",
  fill: (owner: Caller) => Promise<unknown>,
  moreEnv: Record<string, string> = {},
): Promise<Install> {
  const url = kind === "postgres" ? await createDatabase(lab.postgresUrl) : "";
  const env = {
    ...initEnv,
    ...moreEnv,
    CARILLON_SECRET,
    CARILLON_DATA_DIR: mkdtempSync(`${lab.scratch}/`),
    DATABASE_URL: url,
  };
  const settings = loadSettings(env);
  const database = await openDatabase(settings, root);
  try {
    await createInitialUser(settings);
    await fill(callerOf((await findActor({ role: "owner" })) as Actor));
    await db().$executeRawUnsafe("VACUUM ANALYZE");
    await db().$executeRawUnsafe("CHECKPOINT");
  } finally {
    await database.close();
  }
  return { env, url };
}

export async function withServer<Result>(
  env: Record<string, string>,
  work: (server: TestServer) => Promise<Result>,
): Promise<Result> {
  const server = await startServer(env);
  try {
    return await work(server);
  } catch (error) {
    console.error(server.output.stdout.slice(-2000), server.output.stderr);
    throw error;
  } finally {
    await server.stop();
  }
}

/** Brings every task's next fire forward to one instant, a few seconds from now. */
export async function makeAllDue({ url }: Install, leadMs = NOTICE_MS): Promise<Date> {
  const [{ tasks }] = await sql(url, "SELECT count(*)::int AS tasks FROM tasks");
  // The update and its clean-up must be over by then.
  const due = new Date(Date.now() + leadMs + tasks / 6);
  await sql(url, "UPDATE tasks SET next_run_at = $1", [due]);
  await sql(url, "VACUUM ANALYZE tasks");
  await sql(url, "CHECKPOINT");
  if (+due - Date.now() < leadMs - 1000) throw new Error("The machine is too busy to set the crowd up in time.");
  return due;
}

export const sleepUntil = (instant: Date | number): Promise<void> => sleep(Math.max(0, +instant - Date.now()));

/** The moment at which `isDone` first says so. */
export async function momentWhen(isDone: () => Promise<boolean>, everyMs = 25): Promise<number> {
  const deadline = Date.now() + 600_000;
  while (!(await isDone())) {
    if (Date.now() > deadline) throw new Error("The work did not end within ten minutes.");
    await sleep(everyMs);
  }
  return Date.now();
}

/** From Linux's `/proc`: processor time so far, and resident memory. */
export function usageOf(pid: number | undefined): { cpuMs: number; megabytes: number; peakMegabytes: number } {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11, 13) ?? [];
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const size = (name: string): number => (Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)?.[1]) * 1024) / 1e6;
  return { cpuMs: (Number(user) + Number(system)) * TICK_MS, megabytes: size("VmRSS"), peakMegabytes: size("VmHWM") };
}
