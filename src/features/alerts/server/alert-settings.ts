import { type Actor, authorize } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { viewDelivery, WITH_CHANNEL } from "@/features/channels/server/deliveries";
import { resolveDestination } from "@/features/channels/server/destinations";
import { sendTest } from "@/features/channels/server/send-test";
import { Prisma } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import type { TestResult } from "@/lib/schemas";
import { db } from "@/server/database/client";
import type { AlertSettings, AlertSettingsView } from "../schema";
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
