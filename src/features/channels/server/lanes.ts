import { Prisma } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { db } from "@/server/database/client";

/** A destination with something to send, and when its next part may go. */
type ReadyLane = { lane: string; channelId: string | null; availableAt: Date };

/** The delivery that a lane sends next: the first in line if that is due, and otherwise whichever is due sooner. */
export function nextIn(lane: Prisma.Sql, now: Prisma.Sql): Prisma.Sql {
  const pending = Prisma.sql`SELECT * FROM deliveries WHERE status = 'pending' AND lane = ${lane}`;
  return Prisma.sql`
    SELECT * FROM (
      (${pending} AND turn < 'deferred' ORDER BY turn, position LIMIT 1)
      UNION ALL
      (${pending} AND turn = 'deferred' ORDER BY available_at, position LIMIT 1)
    ) candidate
    ORDER BY greatest(available_at, ${now}), turn LIMIT 1`;
}

export async function hasDeferred(lane: string): Promise<boolean> {
  const deferred = await db().$queryRaw<unknown[]>`
    SELECT true FROM deliveries WHERE status = 'pending' AND lane = ${lane} AND turn = 'deferred' LIMIT 1`;
  return deferred.length > 0;
}

/** The lanes that no worker holds, or whose lease has lapsed, and that can send by `until`. */
export function readyLanes(now: Date, until: Date): Promise<ReadyLane[]> {
  // It steps through the index from one lane to the next, so a long backlog costs no more than a short one.
  return db().$queryRaw<ReadyLane[]>`
    WITH RECURSIVE busy AS (
      (SELECT lane FROM deliveries WHERE status = 'pending' ORDER BY lane LIMIT 1)
      UNION ALL
      SELECT next.lane FROM busy CROSS JOIN LATERAL (
        SELECT lane FROM deliveries WHERE status = 'pending' AND lane > busy.lane ORDER BY lane LIMIT 1
      ) next
    )
    SELECT busy.lane, head.channel_id AS "channelId", due.at AS "availableAt"
    FROM busy CROSS JOIN LATERAL (${nextIn(Prisma.sql`busy.lane`, Prisma.sql`${now}::timestamptz`)}) head
    LEFT JOIN delivery_lanes pace ON pace.lane = busy.lane
    LEFT JOIN channels channel ON channel.id = head.channel_id
    CROSS JOIN LATERAL (
      SELECT CASE WHEN head.channel_id IS NULL THEN least(head.available_at, ${now}::timestamptz)
                  ELSE greatest(head.available_at, pace.available_at, channel.paused_until) END AS at
    ) due
    WHERE due.at <= CASE WHEN pace.lease_token IS NULL THEN ${until}::timestamptz ELSE ${now}::timestamptz END
    ORDER BY due.at`;
}

/** A delivery that is being retried in its place, and so keeps the rest of its lane waiting. */
type Blocker = { id: string; lane: string; runId: string | null; reason: Reason; availableAt: Date };

export async function blockersIn(lanes: string[]): Promise<Map<string, Blocker>> {
  if (lanes.length === 0) return new Map();
  const blockers = await db().$queryRaw<Blocker[]>`
    SELECT head.id, head.lane, head.run_id AS "runId", head.reason, head.available_at AS "availableAt"
    FROM unnest(${[...new Set(lanes)]}::text[]) AS wanted(lane)
    CROSS JOIN LATERAL (
      SELECT * FROM deliveries WHERE status = 'pending' AND lane = wanted.lane AND turn < 'deferred'
      ORDER BY turn, position LIMIT 1
    ) head
    WHERE head.faults > 0`;
  return new Map(blockers.map((blocker) => [blocker.lane, blocker]));
}
