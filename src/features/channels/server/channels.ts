import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { can } from "@/access/roles";
import { lockedActor } from "@/access/workspace-lock";
import type { Adapter } from "@/adapters/adapter";
import { ADAPTERS, adapterOf } from "@/adapters/adapters";
import { resolveAgentId } from "@/features/agents/server/agents";
import { AppError } from "@/lib/errors";
import { type Transaction, transaction } from "@/server/database/client";
import { checkName } from "@/server/limits";
import { signalAfterCommit } from "@/server/signals";
import type { ChannelView, NewChannel, UpdateChannel } from "../schema";
import { mergeSettings, sealSettings, storedSettings } from "./config";
import { retryNow } from "./delivery-actions";
import { loadManagedChannel, WITH_CONNECTION } from "./load";
import { toChannelView } from "./read";

export function createChannel(caller: Actor, input: NewChannel): Promise<ChannelView> {
  const { kind, name, shared: wantsShared, agentId, ...settings } = input;
  return transaction(async (tx) => {
    const actor = await lockedActor(tx, caller);
    authorize(actor, "channels:own");
    const adapter = requireAdapter(kind);
    const shared = wantsShared ?? (Boolean(adapter.inbound) || can(actor, "channels:share"));
    if (shared || adapter.inbound) authorize(actor, "channels:share");
    if (adapter.inbound && !shared)
      throw new AppError("invalid", "channels.errors.twoWayIsShared", { field: "shared" });
    checkName("name", name);

    const { workspaceId } = actor;
    const channel = await tx.channel.create({
      data: {
        workspaceId,
        ownerId: shared ? null : actor.userId,
        agentId: await answeringAgent(tx, actor, adapter, agentId),
        kind,
        name,
        sealedConfig: sealSettings(mergeSettings(adapter, settings), workspaceId),
      },
      include: WITH_CONNECTION,
    });
    await recordAudit(tx, actor, "channel.created", [channel]);
    signalAfterCommit(tx, "channels");
    return toChannelView(tx, actor, channel);
  });
}

export function updateChannel(caller: Caller, input: UpdateChannel): Promise<ChannelView> {
  const now = caller.clock();
  const { id, name, agentId, ...settings } = input;
  return transaction(async (tx) => {
    const actor = await lockedActor(tx, caller);
    const stored = await loadManagedChannel(tx, actor, id);
    const adapter = requireAdapter(stored.kind);
    checkName("name", name);
    const before = storedSettings(stored);
    const after = mergeSettings(adapter, settings, before);
    const hasNewSettings = JSON.stringify(after) !== JSON.stringify(before);
    if (hasNewSettings) await retryNow(tx, stored.id, now);

    const channel = await tx.channel.update({
      where: { id: stored.id },
      data: {
        name,
        agentId: await answeringAgent(tx, actor, adapter, agentId),
        ...(hasNewSettings && {
          sealedConfig: sealSettings(after, actor.workspaceId),
          configVersion: { increment: 1 },
          lastError: null,
          lastErrorAt: null,
        }),
      },
      include: WITH_CONNECTION,
    });
    await recordAudit(tx, actor, "channel.edited", [channel]);
    signalAfterCommit(tx, "channels");
    return toChannelView(tx, actor, channel);
  });
}

function requireAdapter(kind: string): Adapter {
  const adapter = adapterOf(kind);
  if (adapter) return adapter;
  const options = ADAPTERS.map((known) => known.kind).join(", ");
  throw new AppError("invalid", "errors.input.notOneOf", { field: "kind", values: { options } });
}

async function answeringAgent(
  tx: Transaction,
  actor: Actor,
  adapter: Adapter,
  agentId: string | undefined,
): Promise<string | undefined> {
  if (agentId === undefined) return undefined;
  if (!adapter.inbound) throw new AppError("invalid", "channels.errors.noAgent", { field: "agentId" });
  return resolveAgentId(tx, actor, agentId);
}
