import { randomUUID } from "node:crypto";
import { Prisma } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import { log } from "@/server/log";
import { processWide } from "@/server/process-wide";
import { settings } from "@/server/settings";
import { signals } from "@/server/signals";
import { storable } from "./storable";
import { writable } from "./tables";
import { writtenTogether } from "./together";

/** The right to take one step of a run. Every write names the token, so a worker that lost it changes nothing. */
export type Lease = {
  runId: string;
  token: string;
  /** Aborted when the run is cancelled, the lease is lost, or the server shuts down. */
  signal: AbortSignal;
  /** Shown to readers at the next beat. */
  setDraft(text: string): void;
  /** Stops renewing. If the step was not recorded, the lease then lapses as in a crash. */
  drop(): void;
};

type Held = { runId: string; token: string; abort: AbortController; renewAt: number; unsavedDraft?: string };

const { sql } = Prisma;

const BEAT_MS = 300;
// Far more often than the lease needs, because a renewal is also how a cancel on another server is noticed.
const RENEW_EVERY_MS = 2000;

const renewer = processWide("leases", () => {
  const held = new Set<Held>();
  signals.on("cancel", (runId) => {
    for (const lease of held) if (lease.runId === runId) lease.abort.abort();
  });
  return { held, isBeating: false };
});

const leaseMs = (): number => settings().CARILLON_LEASE_SECONDS * 1000;
const nextRenewal = (): number => performance.now() + Math.min(RENEW_EVERY_MS, leaseMs() / 4);

/**
 * A step that has crashed before gets a lease of up to three times as long, by its token. So runs that died together
 * come back apart, and one that keeps ending its server doesn't use up the tries of all the others.
 */
const extraTime = (token: Prisma.Sql, hasCrashed: Prisma.Sql): Prisma.Sql => sql`
  (${hasCrashed})::int * get_byte(uuid_send(${token}), 0) / 128.0 * ${leaseMs()}::int * interval '1 ms'`;

const bid = writtenTogether<{ id: string; token: string; now: Date; until: Date }>(
  (bids, locking) => sql`
    WITH won AS (
      SELECT bid.* FROM json_to_recordset(${bids}::json) AS bid(id uuid, token uuid, now timestamptz, until timestamptz)
      CROSS JOIN LATERAL (SELECT status, available_at FROM runs WHERE id = bid.id ${locking}) run
      WHERE run.status = 'running' AND run.available_at <= bid.now
    )
    UPDATE runs SET lease_token = won.token, draft = NULL, next_retry_at = NULL,
                    available_at = until + ${extraTime(sql`token`, sql`step_crashes > 0 OR lease_token IS NOT NULL`)},
                    -- A token that is still there belongs to a worker that never came back.
                    step_crashes = step_crashes + (lease_token IS NOT NULL)::int
    FROM won WHERE runs.id = won.id
    RETURNING token`,
);

/** Null if the run has ended, is held by another worker, or is waiting for a retry. */
export async function takeLease(runId: string, now: Date): Promise<Lease | null> {
  const token = randomUUID();
  if (!(await bid({ id: runId, token, now, until: new Date(+now + leaseMs()) }))) return null;

  const held: Held = { runId, token, abort: new AbortController(), renewAt: nextRenewal() };
  renewer.held.add(held);
  if (!renewer.isBeating) beatLater();
  return {
    runId,
    token,
    signal: held.abort.signal,
    setDraft(text) {
      held.unsavedDraft = text;
    },
    drop: () => void renewer.held.delete(held),
  };
}

function beatLater(): void {
  renewer.isBeating = renewer.held.size > 0;
  if (!renewer.isBeating) return;
  setTimeout(() => {
    renewLeases()
      .catch((err) => log.warn({ err }, "Could not renew leases"))
      .finally(beatLater);
  }, BEAT_MS).unref();
}

async function renewLeases(): Promise<void> {
  const due = [...renewer.held].filter(
    (lease) => lease.unsavedDraft !== undefined || lease.renewAt <= performance.now(),
  );
  if (due.length === 0) return;
  const beats = due.map(({ runId, token, unsavedDraft }) => ({ id: runId, token, draft: storable(unsavedDraft) }));
  for (const lease of due) Object.assign(lease, { unsavedDraft: undefined, renewAt: nextRenewal() });

  const renewed = await db().$queryRaw<{ token: string }[]>`
    WITH held AS (
      SELECT beat.* FROM json_to_recordset(${JSON.stringify(beats)}::json) AS beat(id uuid, token uuid, draft text)
      JOIN runs ON runs.id = beat.id AND runs.lease_token = beat.token
    ), free AS (
      -- Waiting for one run would hold up the others' leases, and could deadlock with a cancel of several.
      SELECT held.* FROM held JOIN runs ON runs.id = held.id AND runs.lease_token = held.token
      FOR NO KEY UPDATE OF runs SKIP LOCKED
    ), extended AS (
      UPDATE runs SET draft = coalesce(free.draft, runs.draft),
        available_at = ${new Date(Date.now() + leaseMs())}::timestamptz + ${extraTime(sql`token`, sql`step_crashes > 0`)}
      FROM free WHERE runs.id = free.id
    )
    SELECT token FROM held`;
  const kept = new Set(renewed.map(({ token }) => token));
  for (const lease of due) if (!kept.has(lease.token)) lease.abort.abort();
}

/** At shutdown: lets the next server take over this one's steps at once, with no crash counted against them. */
export async function handOverLeases(): Promise<void> {
  const leases = [...renewer.held];
  renewer.held.clear();
  for (const lease of leases) lease.abort.abort();
  await writable(db()).run.updateMany({
    where: { status: "running", leaseToken: { in: leases.map((lease) => lease.token) } },
    data: { leaseToken: null, availableAt: new Date(), draft: null },
  });
}

/** Only for a server that knows that it is the only one. */
export async function expireAllLeases(now: Date): Promise<void> {
  await writable(db()).run.updateMany({
    where: { status: "running", leaseToken: { not: null } },
    data: { availableAt: now },
  });
}
