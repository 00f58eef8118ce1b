import type { Actor } from "@/access/actor";
import { visibleTo } from "@/access/conversations";
import type { Prisma } from "@/generated/prisma/client";
import type { Locale } from "@/i18n/locales";
import { explainReason, type Reason } from "@/i18n/reasons";
import { db } from "@/server/database/client";
import { viewFields } from "@/server/database/view-fields";
import { type DeliveryView, deliveryViewSchema, type PendingCount } from "../schema";
import { blockersIn } from "./lanes";

export const WITH_CHANNEL = { channel: { select: { name: true, kind: true } } } as const;
type LoadedDelivery = Prisma.DeliveryGetPayload<{ include: typeof WITH_CHANNEL }>;

/**
 * The deliveries of each run's result, in the order of its destinations. A run that has none is left out.
 * A service's words are only for those who may see the result that they answered.
 */
export async function deliveriesOf(viewer: Actor, runIds: string[]): Promise<Map<string, DeliveryView[]>> {
  const byRun = new Map<string, DeliveryView[]>();
  if (runIds.length === 0) return byRun;
  const deliveries = await db().delivery.findMany({
    where: { runId: { in: runIds }, kind: "result" },
    include: WITH_CHANNEL,
    orderBy: { position: "asc" },
  });
  const blockers = await blockersIn(deliveries.filter(isInLine).map(({ lane }) => lane));
  const withReasons = [...deliveries, ...blockers.values()].flatMap(({ reason, runId }) => (reason && runId) || []);
  const seen = new Set<string | null>(withReasons.length > 0 ? await seenAmong(viewer, withReasons) : []);
  for (const delivery of deliveries) {
    const runId = delivery.runId as string;
    const view = toDeliveryView(delivery, viewer.locale, seen.has(runId));
    const blocker = isInLine(delivery) && blockers.get(delivery.lane);
    if (blocker && blocker.id !== delivery.id) {
      const reason: Reason = { code: "deliveryHeld", quote: blocker.reason.quote };
      view.reason = explainReason(reason, viewer.locale, seen.has(blocker.runId));
      view.nextAttemptAt = blocker.availableAt.toISOString();
    }
    byRun.set(runId, [...(byRun.get(runId) ?? []), view]);
  }
  return byRun;
}

/** The tasks that have results waiting to be sent. */
export function countPending({ workspaceId }: Actor): Promise<PendingCount[]> {
  return db().$queryRaw`
    SELECT run.task_id AS "taskId", count(*)::int FROM deliveries delivery JOIN runs run ON run.id = delivery.run_id
    WHERE delivery.status = 'pending' AND delivery.kind = 'result' AND delivery.workspace_id = ${workspaceId}::uuid
      AND run.task_id IS NOT NULL
    GROUP BY run.task_id`;
}

function isInLine({ status, turn }: LoadedDelivery): boolean {
  return status === "pending" && turn !== "deferred";
}

/** For its turn, and not for a retry of its own. */
function isWaiting({ status, faults }: LoadedDelivery): boolean {
  return status === "pending" && faults === 0;
}

async function seenAmong(viewer: Actor, runIds: string[]): Promise<string[]> {
  const runs = await db().run.findMany({
    where: { id: { in: runIds }, conversation: visibleTo(viewer) },
    select: { id: true },
  });
  return runs.map(({ id }) => id);
}

export async function viewDelivery(viewer: Actor, delivery: LoadedDelivery): Promise<DeliveryView> {
  const seesMessage = delivery.runId === null || (await seenAmong(viewer, [delivery.runId])).length > 0;
  return toDeliveryView(delivery, viewer.locale, seesMessage);
}

function toDeliveryView(delivery: LoadedDelivery, locale: Locale, seesResult: boolean): DeliveryView {
  const { channel, faults, availableAt } = delivery;
  return {
    ...viewFields(deliveryViewSchema, delivery),
    channelName: channel?.name ?? null,
    channelKind: channel?.kind ?? null,
    // One that was resent still holds why it failed before.
    reason: isWaiting(delivery) ? null : explainReason(delivery.reason, locale, seesResult),
    nextAttemptAt: (faults > 0 && availableAt?.toISOString()) || null,
  };
}
