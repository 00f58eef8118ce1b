import type { FileProgress } from "@/features/channels/file-rules";
import type { Progress } from "@/features/channels/rules";
import { Prisma } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import type { Head } from "./heads";

// The two writes of a send, each for many lanes at once. Both lock deliveries first, and then lanes in their order.

/** Whether to wait for a delivery that another transaction has locked, or to leave it out. */
export type WhenLocked = "wait" | "skip";

const LOCK = { wait: Prisma.sql`FOR NO KEY UPDATE`, skip: Prisma.sql`FOR NO KEY UPDATE SKIP LOCKED` };

type Taking = Pick<Head, "id" | "attempts" | "partsSent" | "fileFailures" | "leaseToken"> & {
  configVersion?: number;
  token: string;
  isNewAttempt: boolean;
  now: Date;
  until: Date;
};

/** Gives nothing where the lane is held or within its gap, or the delivery or its channel has changed since it was read. */
export function takeLanes(takings: readonly Taking[], whenLocked: WhenLocked): Promise<{ token: string }[]> {
  return db().$queryRaw`
    WITH unchanged AS (
      SELECT DISTINCT ON (lane) taking.*, lane, channel_id
      FROM json_to_recordset(${JSON.stringify(takings)}::json) AS taking(
        id uuid, attempts int, "partsSent" int, "fileFailures" jsonb, "leaseToken" uuid, token uuid,
        "configVersion" int, "isNewAttempt" boolean, now timestamptz, until timestamptz)
      CROSS JOIN LATERAL (
        SELECT lane, channel_id FROM deliveries
        -- Not "status = 'pending'", for which the planner might read the index of all that are.
        WHERE id = taking.id AND status::text = 'pending' AND available_at <= taking.now
          AND (SELECT config_version = "configVersion" AND coalesce(paused_until <= taking.now, true)
               FROM channels WHERE id = channel_id)
          AND (attempts, parts_sent) = (taking.attempts, "partsSent")
          AND file_failures IS NOT DISTINCT FROM "fileFailures" AND lease_token IS NOT DISTINCT FROM "leaseToken"
        ${LOCK[whenLocked]}
      ) delivery
      ORDER BY lane
    ), leased AS (
      INSERT INTO delivery_lanes AS pace (lane, channel_id, available_at, lease_token)
      SELECT lane, channel_id, until, token FROM unchanged
      ON CONFLICT (lane) DO UPDATE SET available_at = excluded.available_at, lease_token = excluded.lease_token
      WHERE pace.available_at <= (SELECT now FROM unchanged WHERE token = excluded.lease_token)
      RETURNING lease_token AS token
    )
    UPDATE deliveries SET lease_token = token, attempts = deliveries.attempts + "isNewAttempt"::int
    FROM leased JOIN unchanged USING (token)
    WHERE deliveries.id = unchanged.id AND deliveries.id = ANY(ARRAY(SELECT id FROM unchanged))
    RETURNING token`;
}

type EndedSend = Progress & FileProgress & { id: string; token: string; now: Date; opensAt: Date };

/** `counts` is false for a delivery that was cancelled on its way. `hasMore` says whether its lane has any to send. */
export type Recorded = { token: string; counts: boolean; hasMore: boolean };

/** Records how each send went, and opens its lane at `opensAt`. Gives nothing where the lease has been lost. */
export function recordSends(outcomes: readonly EndedSend[], whenLocked: WhenLocked): Promise<Recorded[]> {
  return db().$queryRaw`
    WITH held AS MATERIALIZED (
      -- One that was cancelled on its way stays so, unless all of it has arrived.
      SELECT outcome.*, lane, delivery.status = 'pending' OR outcome.status = 'sent' AS counts
      FROM json_to_recordset(${JSON.stringify(outcomes)}::json) AS outcome(
        id uuid, token uuid, status delivery_status, "partsSent" int, "filesSent" int[], "fileFailures" jsonb,
        receipt text, faults int, "failingSince" timestamptz, turn delivery_turn, "availableAt" timestamptz,
        reason jsonb, now timestamptz, "opensAt" timestamptz)
      CROSS JOIN LATERAL (
        SELECT lane, status FROM deliveries WHERE id = outcome.id AND lease_token = token ${LOCK[whenLocked]}
      ) delivery
    ), recorded AS (
      UPDATE deliveries old SET
        parts_sent = "partsSent", files_sent = "filesSent", file_failures = "fileFailures", lease_token = NULL,
        receipts = receipts || array_remove(ARRAY[nullif(receipt, '')], NULL),
        (status, faults, available_at, reason, failing_since, turn, finished_at) = (
          SELECT held.status, held.faults, "availableAt", held.reason, "failingSince", held.turn,
                 CASE WHEN held.status <> 'pending' THEN now END WHERE counts
          UNION ALL
          SELECT old.status, old.faults, available_at, old.reason, failing_since, old.turn, finished_at WHERE NOT counts
        )
      FROM held WHERE old.id = held.id AND old.id = ANY(ARRAY(SELECT id FROM held))
    ), released AS (
      UPDATE delivery_lanes pace SET available_at = "opensAt", lease_token = NULL
      FROM held WHERE pace.lane = held.lane AND lease_token = token AND pace.lane = ANY(ARRAY(
        SELECT lane FROM delivery_lanes WHERE lane = ANY(ARRAY(SELECT lane FROM held)) ORDER BY lane FOR NO KEY UPDATE
      ))
    )
    SELECT token, counts, status = 'pending' OR (
      SELECT true FROM deliveries WHERE status = 'pending' AND lane = held.lane AND id <> held.id
      ORDER BY turn, position LIMIT 1
    ) IS NOT NULL AS "hasMore"
    FROM held`;
}
