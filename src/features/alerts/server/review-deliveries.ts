import { Prisma } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { destinationIn } from "@/ledger/outbox";
import { ownText } from "@/lib/quote";
import type { Transaction } from "@/server/database/client";
import { LATE_AFTER_MINUTES } from "../limits";
import type { AlertReason, HealthEvent, OwnedTask } from "../rules";

// One fault can strike a message that is only old because it stood in a long queue.
const LATE_AFTER_FAULTS = 3;

type Delivery = OwnedTask & { runId: string; lane: string; channel: string | null; cause: Reason | null };
type EndedDelivery = Delivery & {
  at: Date;
  status: "sent" | "failed" | "unknown";
  droppedLanes: string[];
  hasOvertaken: boolean;
};

/** An incident is about a destination, however many lanes lead there. */
const DESTINATION = destinationIn(Prisma.sql`delivery.lane`);
const QUEUED_TO = destinationIn(Prisma.sql`queued.lane`);

const COLUMNS = Prisma.sql`
  run.id AS "runId", run.workspace_id AS "workspaceId", run.owner_id AS "ownerId", task.id AS "taskId",
  task.name AS "taskName", ${DESTINATION} AS lane, (SELECT name FROM channels WHERE id = delivery.channel_id) AS channel`;

const WITH_TASK = Prisma.sql`
  JOIN runs run ON run.id = delivery.run_id
  JOIN tasks task ON task.id = run.task_id AND task.owner_id = run.owner_id AND task.status <> 'deleted'`;

/** Marks the oldest unreviewed deliveries of results as reviewed, and says what they show. */
export async function reviewDeliveries(tx: Transaction, limit: number): Promise<HealthEvent[]> {
  const deliveries = await tx.$queryRaw<EndedDelivery[]>`
    WITH taken AS (
      UPDATE deliveries SET reviewed = true
      WHERE finished_at IS NOT NULL AND id = ANY(ARRAY(
        SELECT id FROM deliveries WHERE NOT reviewed AND kind = 'result' AND finished_at IS NOT NULL
        ORDER BY finished_at LIMIT ${limit}
      ))
      RETURNING run_id, channel_id, lane, position, status, reason, created_at, finished_at
    )
    SELECT ${COLUMNS}, delivery.finished_at AS at, delivery.status::text, delivery.reason AS cause,
           -- Broken destinations that the task has since stopped sending to.
           ARRAY(
             SELECT lane FROM incidents incident
             WHERE task_id = task.id AND kind = 'delivery' AND opened_at < delivery.created_at
               AND NOT EXISTS (
                 SELECT FROM deliveries queued WHERE run_id = run.id AND kind = 'result' AND ${QUEUED_TO} = incident.lane
               )
               AND NOT EXISTS (
                 SELECT FROM deliveries queued JOIN runs sender ON sender.id = queued.run_id
                 WHERE queued.status = 'pending' AND queued.kind = 'result'
                   AND ${QUEUED_TO} = incident.lane AND sender.task_id = task.id
               )
           ) AS "droppedLanes",
           (
             SELECT true FROM deliveries deferred JOIN runs sender ON sender.id = deferred.run_id
             WHERE deferred.status = 'pending' AND deferred.turn = 'deferred' AND deferred.lane = delivery.lane
               AND deferred.kind = 'result' AND sender.task_id = task.id LIMIT 1
           ) IS NOT NULL AS "hasOvertaken"
    FROM taken delivery ${WITH_TASK}
    ORDER BY delivery.finished_at, delivery.position`;

  return deliveries.flatMap(({ status, channel, cause, droppedLanes, hasOvertaken, ...delivery }): HealthEvent[] => {
    const event = { ...delivery, kind: "delivery" } as const;
    // While another of its task's results is still stuck, one that got past it is no recovery.
    const working = hasOvertaken ? droppedLanes : [event.lane, ...droppedLanes];
    if (status === "sent") return working.map((lane) => ({ ...event, lane }));
    const headline: AlertReason = channel
      ? { code: "alertUndelivered", values: { status: ownText(status), channel: ownText(channel) } }
      : { code: "alertNoChannel" };
    return [{ ...event, problem: { ...headline, cause } }];
  });
}

/** Results that have long been retried, or have waited behind one that is, and that nobody has been told of. */
export function lateDeliveries(now: Date): Prisma.Sql {
  const since = new Date(+now - LATE_AFTER_MINUTES * 60_000);
  return Prisma.sql`
    SELECT DISTINCT ON (task.id, ${DESTINATION}) ${COLUMNS},
           -- The message in the way may be another run's, with other readers.
           CASE WHEN stuck.run_id = run.id THEN stuck.reason ELSE stuck.reason - 'quote' END AS cause
    FROM deliveries stuck
    JOIN LATERAL (
      SELECT stuck.* UNION ALL
      SELECT * FROM deliveries WHERE stuck.turn < 'deferred' AND status = 'pending' AND lane = stuck.lane AND turn < 'deferred'
    ) delivery ON delivery.kind = 'result' AND coalesce(delivery.resent_at, delivery.created_at) <= ${since}
    ${WITH_TASK}
    WHERE stuck.status = 'pending' AND stuck.faults >= ${LATE_AFTER_FAULTS}
      AND NOT EXISTS (
        SELECT FROM incidents
        WHERE task_id = task.id AND kind = 'delivery' AND lane = ${DESTINATION} AND owner_id = task.owner_id
      )
    ORDER BY task.id, ${DESTINATION}, delivery.position`;
}

export async function findLateDeliveries(tx: Transaction, now: Date): Promise<HealthEvent[]> {
  const deliveries = await tx.$queryRaw<Delivery[]>(lateDeliveries(now));
  return deliveries.map(({ channel, cause, ...delivery }) => {
    const values = { channel: ownText(channel ?? ""), minutes: LATE_AFTER_MINUTES };
    return { ...delivery, kind: "delivery", at: now, problem: { code: "alertLate", values, cause } };
  });
}
