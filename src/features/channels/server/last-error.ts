import type { Actor } from "@/access/actor";
import { visibleTo } from "@/access/conversations";
import type { SendOutcome } from "@/adapters/adapter";
import type { Channel } from "@/generated/prisma/client";
import { translate } from "@/i18n/messages";
import type { Reason } from "@/i18n/reasons";
import { type Database, db } from "@/server/database/client";

/**
 * Keeps the channel's last error, until a send works or its settings change. A service may quote the message, so
 * its words stay with the delivery and only their status code is kept here. A test has no delivery, and nothing to hide.
 */
export async function recordLastError(
  channel: Pick<Channel, "id" | "configVersion" | "lastError">,
  deliveryId: string | null,
  outcome: SendOutcome,
  now: Date,
): Promise<void> {
  if (outcome.status === "sent" && channel.lastError === null) return;
  await db().channel.updateMany({
    where: { id: channel.id, configVersion: channel.configVersion },
    data:
      outcome.status === "sent"
        ? { lastError: null, lastErrorAt: null, lastErrorDeliveryId: null }
        : {
            lastError: deliveryId ? (/^HTTP \d{3}\b/.exec(outcome.detail)?.[0] ?? "") : outcome.detail,
            lastErrorAt: now,
            lastErrorDeliveryId: deliveryId,
          },
  });
}

export async function lastErrorOf(tx: Database, actor: Actor, channel: Channel): Promise<string | null> {
  const { lastError, lastErrorDeliveryId: id } = channel;
  if (lastError === null || (lastError && !id)) return lastError;
  const seen =
    id &&
    (await tx.delivery.findFirst({ where: { id, run: { conversation: visibleTo(actor) } }, select: { reason: true } }));
  const quote = seen && (seen.reason as Reason | null)?.quote;
  return quote || [lastError, translate(actor.locale, "channels.lastErrorWithheld")].filter(Boolean).join(". ");
}
