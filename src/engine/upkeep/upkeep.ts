import { pruneOutbox } from "@/features/channels/server/prune";
import { followOwnersZones } from "@/features/heartbeat/server/zones";
import { sendDueSummaries } from "@/features/home/server/send-summaries";
import { pruneSandboxes } from "@/features/sandbox/server/prune";
import { checkDeadlines } from "@/features/tasks/server/deadlines/check";
import { pruneEvents } from "@/features/tasks/server/events/log";
import { pruneSeenMail } from "@/features/tasks/server/mail/watches";
import { warnOfDataEnds } from "@/features/workdays/server/data-ends";
import { refreshWorkCalendars } from "@/features/workdays/server/workdays";
import { log } from "@/server/log";
import { recordTick } from "./last-tick";
import { ping } from "./ping";
import { review } from "./review";

type Chore = (now: Date) => Promise<void>;

/** Once in each period of the clock. Counting from the last time would skip a minute whose tick came a little early. */
function onceEvery(periodMs: number, chore: Chore): Chore {
  let lastPeriod: number | undefined;
  return async (now) => {
    const period = Math.floor(+now / periodMs);
    if (period === lastPeriod) return;
    lastPeriod = period;
    await chore(now);
  };
}

const pingInTurn = onceEvery(60_000, ping);
/** Each with what the log says if it fails. */
const CHORES: [Chore, string][] = [
  [sendDueSummaries, "Could not send the summaries"],
  [onceEvery(60_000, pruneOutbox), "Could not remove old alerts and replies from the outbox"],
  [onceEvery(60_000, pruneSandboxes), "Could not remove the files of deleted tasks"],
  [onceEvery(60_000, pruneEvents), "Could not remove old trigger events"],
  [onceEvery(3_600_000, pruneSeenMail), "Could not forget old mail"],
  [onceEvery(10_000, followOwnersZones), "Could not move heartbeats to their owners' zones"],
  [onceEvery(60_000, refreshWorkCalendars), "Could not refresh the holidays"],
  [onceEvery(60_000, warnOfDataEnds), "Could not warn that the holiday data ends"],
];

/**
 * The engine's housekeeping. Any number of servers may call this at once, as often as they like.
 * A chore that fails never stops the fires. But a server that can't raise alerts doesn't ping, so that someone hears.
 */
export async function keepUp(now: Date): Promise<void> {
  await recordTick(now);
  await review(now)
    .then(() => checkDeadlines(now))
    .then(() => pingInTurn(now))
    .catch((err) => log.error({ err }, "Could not raise alerts"));
  for (const [chore, failure] of CHORES) await chore(now).catch((err) => log.error({ err }, failure));
}
