// Moves the clock of the servers and their database, through libfaketime. The machine's own is never set.
import { chmodSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../wait";
import { unlessHealthSays } from "./health";
import type { Trouble } from "./scene";

/** Of the servers' time. Most of them are jumped over. */
const SECONDS = 900;
/** libfaketime reads its file again only once two whole seconds have begun, and until then keeps the old time. */
const NOTICE_MS = 2000;
const BETWEEN_MS = 10_000;
/** Several servers wait 100 s before they believe a clock that went back. */
const FOLLOW_MS = 180_000;

/** `env` puts a process on this clock. */
export function jumpingClock(library: string, folder: string): { env: Record<string, string>; trouble: Trouble } {
  const file = path.join(folder, "clock");
  let [aheadMs, highest] = [0, 0];
  const now = () => Date.now() + aheadMs;
  function jump(seconds: number) {
    highest = Math.max(highest, now() + NOTICE_MS);
    aheadMs += seconds * 1000;
    // Renamed, so that nobody reads half of it.
    writeFileSync(`${file}.new`, `+${aheadMs / 1000}\n`);
    renameSync(`${file}.new`, file);
  }
  // PostgreSQL runs as another user.
  chmodSync(folder, 0o755);
  jump(0);

  async function cause(...[{ fleet, outside, dice, to }, { did, broke }]: Parameters<Trouble["cause"]>) {
    async function step(name: string, seconds: number, health: RegExp, withinMs = 30_000) {
      jump(seconds);
      did(name);
      await sleep(BETWEEN_MS);
      const said = await unlessHealthSays(fleet.servers, health, withinMs);
      if (said) broke(`After the ${name}, health said ${said}`);
      fleet.assertAlive();
    }
    async function expectFires(when: string, withinMs: number) {
      const since = now();
      await eventually(() => {
        const isNew = ({ due }) => due > since && due <= now();
        if ([...outside.received.values()].filter(isNew).length < 5) throw new Error("None yet");
      }, withinMs).catch(() => broke(`Fires did not go on ${when}`));
    }

    const [small, large] = [20 + Math.floor(dice("small") * 20), 240 + Math.floor(dice("large") * 180)];
    await sleep(BETWEEN_MS);
    await step("small jump ahead", small, /^200 /);
    await step("small jump back", -small, /^200 /);
    await expectFires("after a small jump back", small * 1000 + 30_000);
    await step("large jump ahead", large, /^200 /);
    await step("large jump back", -large, /clock/);
    const said = await unlessHealthSays(fleet.servers, /^200 .*went back/, FOLLOW_MS);
    if (said) broke(`The servers did not follow the clock back: ${said}`);
    await expectFires("after a large jump back", 60_000);
    // Past all that ran early, so that every fire must have its record by the end.
    await step("jump to the end", Math.max(0, Math.floor((to - now() - BETWEEN_MS) / 1000)), /^200 /);
  }

  return {
    env: {
      LD_PRELOAD: library,
      FAKETIME_TIMESTAMP_FILE: file,
      FAKETIME_CACHE_DURATION: "1",
      FAKETIME_DONT_FAKE_MONOTONIC: "1",
    },
    trouble: { cause, clock: { seconds: SECONDS, latestTime: () => Math.max(highest, now()) } },
  };
}
