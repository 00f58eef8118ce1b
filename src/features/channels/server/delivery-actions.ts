import { type Actor, authorize } from "@/access/actor";
import type { Caller } from "@/access/caller";
import type { Permission } from "@/access/roles";
import type { Delivery, Prisma } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { AppError } from "@/lib/errors";
import { ownText } from "@/lib/quote";
import type { ById } from "@/lib/schemas";
import type { Database } from "@/server/database/client";
import { db } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import { signals } from "@/server/signals";
import type { DeliveryView } from "../schema";
import { viewDelivery, WITH_CHANNEL } from "./deliveries";

const AFRESH = { faults: 0, failingSince: null, turn: "in_order" } as const;

/** A run's result, or one of the actor's own alerts. */
async function loadDelivery(actor: Actor, id: string, permission: Permission): Promise<Delivery> {
  const { workspaceId, userId } = actor;
  const delivery = await db().delivery.findFirst({
    where: { id: asUuid(id), workspaceId, OR: [{ kind: "result" }, { inboxItem: { userId } }] },
    include: { run: { select: { ownerId: true } } },
  });
  if (!delivery) throw new AppError("not_found", "channels.errors.deliveryNotFound");
  authorize(actor, permission, (delivery.kind === "result" && delivery.run) || { ownerId: userId });
  return delivery;
}

async function viewAfterChange(actor: Actor, { id }: Delivery): Promise<DeliveryView> {
  const changed = await db().delivery.findUniqueOrThrow({ where: { id }, include: WITH_CHANNEL });
  signals.emit("work");
  return viewDelivery(actor, changed);
}

/** Queues it again, from the part that did not arrive. Only the run's owner may, since it speaks for them. */
export async function resendDelivery(caller: Caller, { id }: ById): Promise<DeliveryView> {
  const now = caller.clock();
  const delivery = await loadDelivery(caller, id, "task:run");
  if (!delivery.channelId) throw new AppError("conflict", "reasons.channelGone");
  const { count } = await db().delivery.updateMany({
    where: { id: delivery.id, status: { in: ["failed", "unknown", "cancelled"] } },
    data: { ...AFRESH, status: "pending", availableAt: now, resentAt: now, finishedAt: null, reviewed: false },
  });
  if (count === 0) throw new AppError("conflict", "channels.errors.notResendable");
  return viewAfterChange(caller, delivery);
}

/** Ends a pending delivery's wait, and puts it ahead of the rest. */
export async function sendDeliveryNow(caller: Caller, { id }: ById): Promise<DeliveryView> {
  const now = caller.clock();
  const delivery = await loadDelivery(caller, id, "run:cancel");
  const { count } = await db().delivery.updateMany({
    where: { id: delivery.id, status: "pending" },
    data: { turn: "first", availableAt: now },
  });
  if (count === 0) throw new AppError("conflict", "channels.errors.notPending");
  if (delivery.channelId) await endPause(db(), delivery.channelId, delivery.lane, now);
  return viewAfterChange(caller, delivery);
}

export async function cancelDelivery(caller: Caller, { id }: ById): Promise<DeliveryView> {
  const delivery = await loadDelivery(caller, id, "run:cancel");
  const reason: Reason = { code: "deliveryCancelled", values: { name: ownText(caller.name) } };
  const count = await cancelPending(db(), { id: delivery.id }, reason, caller.clock());
  if (count === 0 && delivery.status !== "cancelled") throw new AppError("conflict", "channels.errors.notPending");
  return viewAfterChange(caller, delivery);
}

/** A part that is on its way can't be called back, and is still recorded if it arrives. Signal `work` afterwards. */
export async function cancelPending(
  tx: Database,
  where: Prisma.DeliveryWhereInput,
  reason: Reason,
  now: Date,
): Promise<number> {
  const { count } = await tx.delivery.updateMany({
    where: { ...where, status: "pending" },
    // Somebody chose this, so it raises no alert.
    data: { ...AFRESH, status: "cancelled", reason, availableAt: null, finishedAt: now, reviewed: true },
  });
  return count;
}

/** Retries a channel's deliveries at once and in order, for when there is reason to think that it works again. */
export async function retryNow(tx: Database, channelId: string, now: Date): Promise<void> {
  const { count } = await tx.delivery.updateMany({
    where: { channelId, status: "pending", faults: { gt: 0 } },
    data: { ...AFRESH, availableAt: now },
  });
  if (count > 0) await endPause(tx, channelId, undefined, now);
}

/** Ends the pause that a service asked for, in one of a channel's lanes or in all. */
async function endPause(tx: Database, channelId: string, lane: string | undefined, now: Date): Promise<void> {
  await tx.channel.updateMany({ where: { id: channelId, pausedUntil: { gt: now } }, data: { pausedUntil: null } });
  await tx.deliveryLane.updateMany({
    where: { channelId, lane, leaseToken: null, availableAt: { gt: now } },
    data: { availableAt: now },
  });
}
