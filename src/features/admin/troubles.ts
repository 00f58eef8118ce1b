import type { Vitals } from "@/engine/upkeep/vitals";

type Trouble = "stopped" | "clockBehind" | "steppedBack" | "behind" | "undelivered" | "clock";

const BEHIND_SECONDS = 30;
const UNDELIVERED_SECONDS = 900;
const CLOCK_APART_MS = 2000;

/** What an admin should look into, worst first. */
export function troublesOf({ engine, backlog, database, clock }: Vitals): Trouble[] {
  const found: [Trouble, boolean][] = [
    ["stopped", !engine.isTicking],
    ["clockBehind", clock.behindSeconds > 0],
    ["steppedBack", clock.steppedBack !== null],
    ["behind", engine.isTicking && backlog.overdueSeconds > BEHIND_SECONDS],
    ["undelivered", backlog.pendingSeconds > UNDELIVERED_SECONDS],
    ["clock", Math.abs(database.clockAheadMs) > CLOCK_APART_MS],
  ];
  return found.filter(([, isSo]) => isSo).map(([trouble]) => trouble);
}
