import type { Actor } from "@/access/actor";
import { can } from "@/access/roles";
import { ADAPTERS, adapterOf } from "@/adapters/adapters";
import type { ById, Page, PageRequest } from "@/lib/schemas";
import { type Database, db } from "@/server/database/client";
import { newestFirst } from "@/server/database/queries";
import type { ChannelKind, ChannelSetup, ChannelView } from "../schema";
import { eventsUrlOf, storedSettings } from "./config";
import { usableBy } from "./destinations";
import { lastErrorOf } from "./last-error";
import { type LoadedChannel, loadChannel, mayManage, WITH_CONNECTION } from "./load";

/** The kinds that the actor could add. */
export function listKinds(actor: Actor): ChannelKind[] {
  return ADAPTERS.filter(({ inbound }) => can(actor, inbound ? "channels:share" : "channels:own")).map(
    ({ kind, inbound, fields, guide }) => ({ kind, twoWay: Boolean(inbound), fields, guide: guide[actor.locale] }),
  );
}

export async function listChannels(actor: Actor, input: PageRequest): Promise<Page<ChannelView>> {
  const { items, nextCursor } = await newestFirst("createdAt", input, (page) =>
    db().channel.findMany({ ...page, where: { ...page.where, ...usableBy(actor) }, include: WITH_CONNECTION }),
  );
  return { items: await Promise.all(items.map((channel) => toChannelView(db(), actor, channel))), nextCursor };
}

export async function getChannel(actor: Actor, { id }: ById): Promise<ChannelView> {
  return toChannelView(db(), actor, await loadChannel(db(), actor, id));
}

export async function toChannelView(tx: Database, actor: Actor, channel: LoadedChannel): Promise<ChannelView> {
  const { id, kind, name, connection } = channel;
  const adapter = adapterOf(kind);
  const twoWay = Boolean(adapter?.inbound);
  const manages = mayManage(actor, channel);
  // The state is only as good as the lease of the server that wrote it.
  const hasLapsed = connection?.state === "connected" && (connection.leaseUntil ?? 0) < new Date();
  const state = !connection || hasLapsed ? "connecting" : connection.state;
  return {
    id,
    kind,
    kindName: adapter?.guide[actor.locale].name ?? kind,
    name,
    shared: channel.ownerId === null,
    twoWay,
    addressed: adapter?.addressed ?? false,
    agentId: twoWay ? (channel.agentId ?? "default") : null,
    connection: twoWay ? { state, error: (manages && connection?.error) || null } : null,
    createdAt: channel.createdAt.toISOString(),
    setup: manages ? setupOf(channel, await lastErrorOf(tx, actor, channel)) : null,
  };
}

function setupOf(channel: LoadedChannel, lastError: string | null): ChannelSetup {
  const adapter = adapterOf(channel.kind);
  const typed = storedSettings(channel);
  const stored = Object.entries(typed);
  const isOpen = (name: string): boolean =>
    adapter?.fields.some((field) => field.name === name && field.type !== "secret") ?? false;
  return {
    settings: Object.fromEntries(stored.filter(([name]) => isOpen(name))),
    secrets: stored.map(([name]) => name).filter((name) => !isOpen(name)),
    eventsUrl: adapter?.inbound?.receive && typed.mode === "webhook" ? eventsUrlOf(channel) : null,
    lastError,
    lastErrorAt: channel.lastErrorAt?.toISOString() ?? null,
  };
}
