import type { Actor } from "@/access/actor";
import { can } from "@/access/roles";
import type { Channel, ChannelConnection } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import type { Database } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";
import { usableBy } from "./destinations";

export type LoadedChannel = Channel & { connection: ChannelConnection | null };
export const WITH_CONNECTION = { connection: true } as const;

export async function loadChannel(tx: Database, actor: Actor, id: string): Promise<LoadedChannel> {
  const channel = await tx.channel.findFirst({
    where: { id: asUuid(id), ...usableBy(actor) },
    include: WITH_CONNECTION,
  });
  if (!channel) throw new AppError("not_found", "channels.errors.notFound");
  return channel;
}

export function mayManage(actor: Actor, { ownerId }: Channel): boolean {
  return ownerId ? can(actor, "channels:own", ownerId) : can(actor, "channels:share");
}

export async function loadManagedChannel(tx: Database, actor: Actor, id: string): Promise<LoadedChannel> {
  const channel = await loadChannel(tx, actor, id);
  if (!mayManage(actor, channel)) throw new AppError("forbidden", "errors.forbidden");
  return channel;
}
