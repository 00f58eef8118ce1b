import type { Actor } from "@/access/actor";
import { ADAPTERS } from "@/adapters/adapters";
import { db } from "@/server/database/client";

/** The kinds of channel that people can write to. */
export const BOT_KINDS = ADAPTERS.filter(({ inbound }) => inbound).map(({ kind }) => kind);

export async function hasBots({ workspaceId }: Actor): Promise<boolean> {
  return (await db().channel.count({ where: { workspaceId, kind: { in: BOT_KINDS } } })) > 0;
}
