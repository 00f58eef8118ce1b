import type { Channel, ConnectionState } from "@/generated/prisma/client";
import { announceChange } from "@/server/changes";
import { db } from "@/server/database/client";
import { settings } from "@/server/settings";
import { BOT_KINDS } from "./bot-channels";

/**
 * Renews this server's leases and takes every free one, by the database's clock. Returns the channels that it now
 * holds, or null if the instance has no bots.
 */
export async function takeLeases(token: string): Promise<Channel[] | null> {
  if (!(await db().channel.findFirst({ where: { kind: { in: BOT_KINDS } }, select: { id: true } }))) return null;
  // In order, so that two servers can't each wait for a row that the other has.
  await db().$executeRaw`
    INSERT INTO channel_connections AS held (channel_id, state, lease_token, lease_until)
    SELECT id, 'connecting', ${token}::uuid, now() + make_interval(secs => ${settings().CARILLON_LEASE_SECONDS}::int)
    FROM channels WHERE kind = ANY(${BOT_KINDS}::text[]) ORDER BY id
    ON CONFLICT (channel_id) DO UPDATE SET lease_token = excluded.lease_token, lease_until = excluded.lease_until
    WHERE held.lease_token = excluded.lease_token OR held.lease_until <= now()`;
  return db().channel.findMany({ where: { connection: { leaseToken: token } } });
}

/** For Settings. It writes nothing once the lease has moved on. */
export async function recordState(
  token: string,
  channel: Channel,
  state: ConnectionState,
  error: string | null = null,
): Promise<void> {
  await db().channelConnection.updateMany({
    where: { channelId: channel.id, leaseToken: token },
    data: { state, error },
  });
  announceChange(channel.workspaceId);
}

/** Frees one server's leases, or everyone's. */
export async function releaseConnections(token?: string): Promise<void> {
  await db().channelConnection.deleteMany({ where: { leaseToken: token } });
}
