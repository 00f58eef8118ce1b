import type { Actor } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { lockedActor } from "@/access/workspace-lock";
import { type Channel, Prisma } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { changeQueue } from "@/ledger/lock";
import { ownText } from "@/lib/quote";
import type { ById } from "@/lib/schemas";
import { updateInSlices } from "@/server/database/bulk";
import { type Database, db, type Transaction } from "@/server/database/client";
import { signalAfterCommit } from "@/server/signals";
import type { ChannelUse } from "../schema";
import { releaseChats } from "./chat-binding";
import { loadManagedChannel } from "./load";

const NAMES_SHOWN = 5;
const MEMBERS_SHOWN = 20;
const LIVE: Prisma.TaskWhereInput = { status: { in: ["active", "paused"] } };

export async function getChannelUse(actor: Actor, { id }: ById): Promise<ChannelUse> {
  return dependantsOf(db(), await loadManagedChannel(db(), actor, id));
}

/**
 * The tasks that run in its chats pause, and their conversations stay. Tasks that send to it go on, and their
 * deliveries fail in plain sight.
 */
export async function deleteChannel(caller: Caller, { id }: ById): Promise<ById & ChannelUse> {
  const now = caller.clock();
  // Its past deliveries let go of it first, since there may be any number.
  const past = Prisma.sql`channel_id = ${(await loadManagedChannel(db(), caller, id)).id}::uuid AND status <> 'pending'`;
  await updateInSlices("deliveries", Prisma.sql`channel_id = NULL`, past);
  return changeQueue(async (tx) => {
    const actor = await lockedActor(tx, caller);
    const channel = await loadManagedChannel(tx, actor, id);
    const use = await dependantsOf(tx, channel);
    await releaseChats(tx, { channelId: channel.id }, now);
    await stopAlerts(tx, actor, channel, now);
    await tx.channel.delete({ where: { id: channel.id } });
    await recordAudit(tx, actor, "channel.deleted", [channel]);
    signalAfterCommit(tx, "channels");
    return { id: channel.id, ...use };
  });
}

/** Those whose alerts went to the channel are told in the inbox, the one place that still reaches them. */
async function stopAlerts(tx: Transaction, actor: Actor, channel: Channel, now: Date): Promise<void> {
  const members = await tx.member.updateManyAndReturn({
    where: alertedOn(channel),
    data: { alertsTo: Prisma.DbNull },
    select: { workspaceId: true, userId: true },
  });
  const values = { name: ownText(actor.name), channel: ownText(channel.name) };
  const alert = { kind: "alert", reason: { code: "alertChannelDeleted", values } satisfies Reason } as const;
  await tx.inboxItem.createMany({ data: members.map((member) => ({ ...member, ...alert, createdAt: now })) });
}

function alertedOn({ id, workspaceId }: Channel): Prisma.MemberWhereInput {
  return { workspaceId, alertsTo: { path: ["channelId"], equals: id } };
}

async function dependantsOf(tx: Database, channel: Channel): Promise<ChannelUse> {
  const { id, workspaceId } = channel;
  async function tally(tasks: Prisma.TaskWhereInput): Promise<ChannelUse["sending"]> {
    const where = { workspaceId, ...LIVE, ...tasks };
    const first = await tx.task.findMany({ where, select: { name: true }, orderBy: { id: "asc" }, take: NAMES_SHOWN });
    return { count: await tx.task.count({ where }), names: first.map(({ name }) => name) };
  }
  const members = await tx.member.findMany({
    where: alertedOn(channel),
    select: { user: { select: { name: true } } },
    orderBy: { user: { name: "asc" } },
  });
  return {
    alerting: { count: members.length, names: members.slice(0, MEMBERS_SHOWN).map(({ user }) => user.name) },
    sending: await tally({ deliverTo: { array_contains: [{ channelId: id }] } }),
    inChats: await tally({ chatId: { not: null }, chat: { channelId: id } }),
  };
}
