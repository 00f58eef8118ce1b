// Fills the database's disk and frees it again. The disk is a small tmpfs, which only this process and its own can see.
import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { TestServer } from "../server";
import { healthOf, unlessHealthSays } from "./health";
import type { Scene, Trouble } from "./scene";

const IS_PRIVATE = "CHAOS_HAS_PRIVATE_MOUNTS";
const MOUNT = ["-t", "tmpfs", "-o", "size=400m", "tmpfs"];
const FULL_MS = 20_000;
const RECOVER_MS = 60_000;
const NAMES_THE_CAUSE = /disk is full|No space left/i;

export const hasPrivateMounts = () => IS_PRIVATE in process.env;

/** Runs this whole command again in a mount namespace of its own, and gives its exit code. Null if that isn't allowed. */
export function rerunWithPrivateMounts(): number | null {
  if (spawnSync("unshare", ["--mount", "mount", ...MOUNT, tmpdir()]).status !== 0) return null;
  const env = { ...process.env, [IS_PRIVATE]: "1" };
  return spawnSync("unshare", ["--mount", ...process.argv], { env, stdio: "inherit" }).status ?? 1;
}

/** Gives what unmounts it. */
export function mountSmallDisk(folder: string): () => void {
  execFileSync("mount", [...MOUNT, folder]);
  return () => void execFileSync("umount", ["--lazy", folder]);
}

function fill(file: string) {
  const block = Buffer.alloc(1 << 20, 1);
  try {
    for (;;) appendFileSync(file, block);
  } catch (error) {
    if (error.code !== "ENOSPC") throw error;
  }
}

/** It is too large for any room that is left in the database's files. */
const save = ({ api }: TestServer) =>
  api("POST", "/tasks", {
    name: "Large",
    type: "text",
    prompt: randomBytes(40_000).toString("hex"),
    schedule: { kind: "manual" },
  }).catch(() => null);

type Database = { hasEnded(): boolean; restart(): Promise<unknown> };

/** A PostgreSQL that gives up is started again once there is room, as its service manager would. */
export function fullDisk(folder: string, database?: Database): Trouble {
  const filler = path.join(folder, "filler");

  async function whileFull({ fleet }: Scene, broke: (promise: string) => void) {
    let refusals = 0;
    for (const until = Date.now() + FULL_MS; Date.now() < until; await sleep(500)) {
      // The database frees a little now and then.
      fill(filler);
      for (const server of fleet.servers) {
        const answer = await save(server);
        if (answer?.status === 201) continue;
        refusals += 1;
        const health = await healthOf(server);
        // A PostgreSQL that can't write its log stops, and tells only its own log why.
        if (database && /^503 .*does not answer/.test(health)) continue;
        if (!NAMES_THE_CAUSE.test(answer?.body.message))
          broke(`With the disk full, a save got ${JSON.stringify(answer)}`);
        if (!/^503 /.test(health) || !NAMES_THE_CAUSE.test(health)) broke(`With the disk full, health said ${health}`);
      }
    }
    if (refusals === 0) broke("The disk was full, and yet no save was refused");
    for (const { output } of fleet.servers)
      if (!NAMES_THE_CAUSE.test(output.stdout + output.stderr)) broke("A server's log does not name the full disk");
  }

  async function cause(...[scene, { did, broke }]: Parameters<Trouble["cause"]>) {
    const { fleet, dice, to } = scene;
    for (let round = 0; round === 0 || Date.now() + FULL_MS < to; round += 1) {
      await sleep(5000 + dice("disk", round) * 5000);
      did("full disk");
      await whileFull(scene, broke).finally(() => rmSync(filler, { force: true }));
      if (database?.hasEnded()) await database.restart().then(() => did("PostgreSQL gave up, and was started again"));
      fleet.assertAlive();
      const said = await unlessHealthSays(fleet.servers, /^200 /, RECOVER_MS);
      if (said) broke(`With room again, health said ${said}`);
      for (const server of fleet.servers)
        if ((await save(server))?.status !== 201) broke("With room again, a save failed");
    }
  }
  return { cause };
}
