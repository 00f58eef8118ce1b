import type { Health } from "@/engine/upkeep/health";

type Problem = "stopped" | "clockBehind" | "steppedBack" | "behind" | "undelivered" | "clock";

const BEHIND_SECONDS = 30;
const UNDELIVERED_SECONDS = 900;
const CLOCK_APART_MS = 2000;

/** What an admin should look into, worst first. */
export function problemsOf({ engine, backlog, database, clock }: Health): Problem[] {
  const found: [Problem, boolean][] = [
    ["stopped", !engine.isTicking],
    ["clockBehind", clock.behindSeconds > 0],
    ["steppedBack", clock.steppedBack !== null],
    ["behind", engine.isTicking && backlog.overdueSeconds > BEHIND_SECONDS],
    ["undelivered", backlog.pendingSeconds > UNDELIVERED_SECONDS],
    ["clock", Math.abs(database.clockAheadMs) > CLOCK_APART_MS],
  ];
  return found.filter(([, isSo]) => isSo).map(([problem]) => problem);
}
