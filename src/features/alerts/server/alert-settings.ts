import { type Actor, authorize } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { alertedOn } from "@/features/channels/server/delete-channel";
import { viewDelivery, WITH_CHANNEL } from "@/features/channels/server/deliveries";
import { resolveDestination } from "@/features/channels/server/destinations";
import { sendTest } from "@/features/channels/server/send-test";
import { Prisma } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import { ownText } from "@/lib/quote";
import type { TestResult } from "@/lib/schemas";
import { db, type Transaction } from "@/server/database/client";
import type { AlertSettings, AlertSettingsView } from "../schema";
import { raiseAlerts } from "./raise";
import { findRecipient } from "./recipient";

export async function getAlertSettings(actor: Actor): Promise<AlertSettingsView> {
  const to = (await findRecipient(db(), actor))?.to;
  if (!to) return { alertsTo: null, last: null };
  const { workspaceId, userId } = actor;
  const place = { channelId: to.channelId, toUser: to.userId ?? null, toChat: to.chatId ?? null };
  const last = await db().delivery.findFirst({
    where: { ...place, kind: "alert", inboxItem: { workspaceId, userId } },
    include: WITH_CHANNEL,
    orderBy: { position: "desc" },
  });
  return { alertsTo: to, last: last && (await viewDelivery(actor, last)) };
}

export async function setAlertSettings(actor: Actor, { alertsTo }: AlertSettings): Promise<AlertSettingsView> {
  authorize(actor, "channels:own");
  const { workspaceId, userId } = actor;
  const stored = alertsTo ? await resolveDestination(db(), actor, alertsTo, "alertsTo") : Prisma.DbNull;
  await db().member.updateMany({ where: { workspaceId, userId }, data: { alertsTo: stored } });
  return getAlertSettings(actor);
}

export async function testAlerts(caller: Caller): Promise<TestResult> {
  authorize(caller, "channels:own");
  const recipient = await findRecipient(db(), caller);
  if (!recipient) throw new AppError("conflict", "alerts.errors.noChannel");
  return sendTest(caller, recipient.to);
}

/** Tells those whose alerts went to a channel that is being deleted, in the one place that still reaches them. */
export async function releaseAlertChannel(
  tx: Transaction,
  { workspaceId, name }: Actor,
  channel: { id: string; name: string },
  now: Date,
): Promise<void> {
  const members = await tx.member.updateManyAndReturn({
    where: alertedOn({ id: channel.id, workspaceId }),
    data: { alertsTo: Prisma.DbNull },
  });
  const reason = {
    code: "alertChannelDeleted",
    values: { name: ownText(name), channel: ownText(channel.name) },
  } as const;
  await raiseAlerts(
    tx,
    members.map(({ userId }) => ({ workspaceId, userId, reason })),
    now,
  );
}
