import type { Diagnostics } from "@/features/admin/schema";
import { db } from "@/server/database/client";
import { TOLD_FOR_MS, TOLERANCE_MS } from "./clock/rules";

const WRITE_EVERY_MS = 15_000;
// Inngest's sweep comes once a minute, and later under load.
const STOPPED_AFTER_MS = 100_000;

/** Kept in the database, since with Inngest the server that is asked may not be the one that was called. */
export async function recordTick(now: Date): Promise<void> {
  await db().$executeRaw`
    INSERT INTO engine_pulse (id, ticked_at) SELECT 1, ${now}::timestamptz
    WHERE NOT EXISTS (SELECT FROM engine_pulse WHERE ticked_at > ${new Date(+now - WRITE_EVERY_MS)})
    ON CONFLICT (id) DO UPDATE SET ticked_at = greatest(engine_pulse.ticked_at, excluded.ticked_at)`;
}

export async function isTicking(now: Date): Promise<boolean> {
  return (await db().enginePulse.count({ where: { tickedAt: { gt: new Date(+now - STOPPED_AFTER_MS) } } })) > 0;
}

export async function readClockState(now: Date): Promise<Diagnostics["clock"]> {
  const { tickedAt = now, steppedBackAt: at, steppedBackSeconds } = (await db().enginePulse.findFirst()) ?? {};
  const behindMs = +tickedAt - +now;
  const isRecent = at && Math.abs(+now - +at) < TOLD_FOR_MS;
  return {
    behindSeconds: behindMs > TOLERANCE_MS ? Math.round(behindMs / 1000) : 0,
    steppedBack: isRecent ? { at: at.toISOString(), seconds: Math.round(steppedBackSeconds ?? 0) } : null,
  };
}
