import { alertAdmins } from "@/features/alerts/server/raise";
import type { Reason } from "@/i18n/reasons";
import { changeQueue } from "@/ledger/lock";
import { ownText } from "@/lib/quote";
import { hasOtherServers } from "@/server/changes";
import { db, transaction } from "@/server/database/client";
import { log } from "@/server/log";
import { processWide } from "@/server/process-wide";
import { rewindFires } from "./fires";
import { type Evidence, patienceFor, TOLERANCE_MS } from "./rules";
import { rewindStamps } from "./stamps";

/** `since` is by the monotonic clock. */
type Watch = { hasTold?: boolean; waiting?: { tickedAt: number; since: number; patienceMs: number } };
type Clocks = { wall: () => Date; monotonic: () => number };

const REAL_CLOCKS: Clocks = { wall: () => new Date(), monotonic: () => performance.now() };
const thisServer = processWide("clock-watch", (): Watch => ({}));

/**
 * Notices that this clock is behind the engine's last tick, and brings all that was dated by the later one back to it.
 * Any number of servers may call this at once.
 */
export async function watchClock({ wall, monotonic } = REAL_CLOCKS, watch = thisServer): Promise<void> {
  const tickedAt = +((await db().enginePulse.findFirst())?.tickedAt ?? 0);
  // Read second, so that a stall between the two can't look like a step.
  const now = wall();
  if (tickedAt - +now <= TOLERANCE_MS) {
    watch.waiting = undefined;
    // Not before it has caught up: a gap near the tolerance crosses it again with each of another server's ticks.
    if (tickedAt <= +now) watch.hasTold = false;
    return;
  }

  const before = watch.waiting;
  const patienceMs = before?.patienceMs ?? patienceFor(now, await gatherEvidence(now));
  const since = before?.tickedAt === tickedAt ? before.since : monotonic();
  watch.waiting = { tickedAt, since, patienceMs };
  if (monotonic() - since >= patienceMs) {
    await rewind(wall);
    watch.waiting = undefined;
  } else if (!watch.hasTold) {
    log.error({ tickedAt: new Date(tickedAt) }, "This server's clock is behind the engine's last tick. Check it");
    const reason = reasonFor("clockBehind", tickedAt - +now);
    await transaction((tx) => alertAdmins(tx, { reason }, now));
    watch.hasTold = true;
  }
}

function reasonFor(code: "clockBehind" | "clockWentBack", aheadMs: number): Reason {
  const minutes = Math.round(aheadMs / 60_000);
  const [unit, size] = minutes < 120 ? ["minutes", 1] : minutes < 2880 ? ["hours", 60] : ["days", 1440];
  return { code, values: { unit: ownText(unit), count: Math.round(minutes / size) } };
}

/** Whether the tick ahead is another server's mistake, going by the database's clock. */
export async function isOtherServerAhead(now: Date): Promise<boolean> {
  const evidence = await gatherEvidence(now);
  return evidence.hasOtherServers && evidence.databaseAheadMs <= TOLERANCE_MS;
}

async function gatherEvidence(now: Date): Promise<Evidence> {
  const [evidence] = await db().$queryRaw<[Omit<Evidence, "hasOtherServers">]>`
    SELECT extract(epoch FROM now() - ${now}::timestamptz)::float8 * 1000 AS "databaseAheadMs",
           coalesce(extract(epoch FROM max(started_at) - min(started_at))::float8 * 1000, 0) AS "futureHistoryMs"
    FROM runs WHERE workspace_id = ANY(ARRAY(SELECT id FROM workspaces)) AND scheduled_for > ${now}`;
  return { ...evidence, hasOtherServers: await hasOtherServers() };
}

async function rewind(clock: () => Date): Promise<void> {
  await changeQueue(async (tx) => {
    const tickedAt = +((await tx.enginePulse.findFirst())?.tickedAt ?? 0);
    const now = clock();
    const aheadMs = tickedAt - +now;
    // Another server got there first.
    if (aheadMs <= TOLERANCE_MS) return;
    await rewindFires(tx, now, aheadMs);
    await rewindStamps(tx, now, aheadMs);
    await tx.enginePulse.updateMany({
      data: { tickedAt: now, steppedBackAt: now, steppedBackSeconds: aheadMs / 1000 },
    });
    log.warn({ from: new Date(tickedAt), to: now }, "The clock went back. Tasks follow it from here");
    await alertAdmins(tx, { reason: reasonFor("clockWentBack", aheadMs) }, now);
  });
}
