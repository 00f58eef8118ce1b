import type { Actor } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import { lockedActor } from "@/access/workspace-lock";
import type { Prisma } from "@/generated/prisma/client";
import type { ById } from "@/lib/schemas";
import type { Database } from "@/server/database/client";
import { db, type Transaction } from "@/server/database/client";
import type { ChannelUse } from "../schema";
import { loadManagedChannel } from "./load";

const NAMES_SHOWN = 5;
const MEMBERS_SHOWN = 20;
const LIVE: Prisma.TaskWhereInput = { status: { in: ["active", "paused"] } };

export async function getChannelUse(actor: Actor, { id }: ById): Promise<ChannelUse> {
  return dependantsOf(db(), await loadManagedChannel(db(), actor, id));
}

/**
 * Tasks that send to it go on, and their deliveries fail in plain sight. The caller pauses those that run in its
 * chats, tells those whose alerts went there, and signals "channels" and "work" after the commit.
 */
export async function deleteChannel(
  tx: Transaction,
  caller: Actor,
  { id }: ById,
): Promise<ById & { name: string; use: ChannelUse }> {
  const actor = await lockedActor(tx, caller);
  const channel = await loadManagedChannel(tx, actor, id);
  const use = await dependantsOf(tx, channel);
  await tx.channel.delete({ where: { id: channel.id } });
  await recordAudit(tx, actor, "channel.deleted", [channel]);
  return { id: channel.id, name: channel.name, use };
}

export function alertedOn({ id, workspaceId }: ById & { workspaceId: string }): Prisma.MemberWhereInput {
  return { workspaceId, alertsTo: { path: ["channelId"], equals: id } };
}

async function dependantsOf(tx: Database, { id, workspaceId }: ById & { workspaceId: string }): Promise<ChannelUse> {
  async function tally(tasks: Prisma.TaskWhereInput): Promise<ChannelUse["sending"]> {
    const where = { workspaceId, ...LIVE, ...tasks };
    const first = await tx.task.findMany({ where, select: { name: true }, orderBy: { id: "asc" }, take: NAMES_SHOWN });
    return { count: await tx.task.count({ where }), names: first.map(({ name }) => name) };
  }
  const members = await tx.member.findMany({
    where: alertedOn({ id, workspaceId }),
    select: { user: { select: { name: true } } },
    orderBy: { user: { name: "asc" } },
  });
  return {
    alerting: { count: members.length, names: members.slice(0, MEMBERS_SHOWN).map(({ user }) => user.name) },
    sending: await tally({ deliverTo: { array_contains: [{ channelId: id }] } }),
    inChats: await tally({ chat: { channelId: id } }),
  };
}
