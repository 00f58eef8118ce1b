import type { Actor } from "@/access/actor";
import { adapterOf } from "@/adapters/adapters";
import type { Prisma } from "@/generated/prisma/client";
import type { Destination } from "@/lib/destination";
import { AppError, type ErrorDetails } from "@/lib/errors";
import type { Database } from "@/server/database/client";
import { asUuid } from "@/server/database/queries";

/** Those shared with the workspace, and the member's own. */
export function usableBy({ workspaceId, userId }: Pick<Actor, "workspaceId" | "userId">): Prisma.ChannelWhereInput {
  return { workspaceId, OR: [{ ownerId: null }, { ownerId: userId }] };
}

/** Refuses a destination that the owner may not use or that can't be reached. Returns it as it is to be stored. */
export async function resolveDestination(
  tx: Database,
  owner: Actor,
  { channelId, userId, chatId }: Destination,
  field?: string,
): Promise<Destination> {
  const at = (name: string): ErrorDetails => ({ field: field ? `${field}.${name}` : name });
  const channel = await tx.channel.findFirst({ where: { id: asUuid(channelId), ...usableBy(owner) } });
  if (!channel) throw new AppError("not_found", "channels.errors.notFound", at("channelId"));
  if (!adapterOf(channel.kind)?.addressed) return { channelId: channel.id };
  if (!userId && !chatId) throw new AppError("invalid", "channels.errors.needsAddress", at("chatId"));
  return { channelId: channel.id, ...(userId && { userId }), ...(chatId && { chatId }) };
}
