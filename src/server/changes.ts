import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import pg from "pg";
import { afterCommit, db, type Transaction } from "./database/client";
import { log } from "./log";
import { processWide } from "./process-wide";

// Tells open pages that something in their workspace changed, and nothing more: they ask again with their own rights.

const CHANNEL = "carillon_changes";
const LISTEN = `LISTEN ${CHANNEL}`;
const GATHER_MS = 100;
// A payload holds 8,000 bytes.
const IDS_PER_PAYLOAD = 200;
const RECONNECT_MS = 2000;
// The listener sends nothing, so only this finds out that its host has gone. The system's default is two hours.
const KEEP_ALIVE_MS = 10_000;

const hub = processWide("changes", () => ({
  watchers: new EventEmitter().setMaxListeners(0),
  pending: new Set<string>(),
  serverId: randomUUID(),
  isShared: false,
}));

/** Changes close together become one. */
export function announceChange(workspaceId: string): void {
  if (hub.pending.size === 0) setTimeout(flush, GATHER_MS).unref();
  hub.pending.add(workspaceId);
}

export function announceAfterCommit(tx: Transaction, workspaceId: string): void {
  afterCommit(tx, () => announceChange(workspaceId));
}

/** Returns the function that stops watching. */
export function watchChanges(workspaceId: string, onChange: () => void): () => void {
  hub.watchers.on(workspaceId, onChange);
  return () => void hub.watchers.off(workspaceId, onChange);
}

function flush(): void {
  const workspaceIds = [...hub.pending];
  hub.pending.clear();
  for (const id of workspaceIds) hub.watchers.emit(id);
  if (!hub.isShared) return;
  // Outside the change's own transaction, because NOTIFY makes commits queue for one lock.
  const payloads: string[] = [];
  while (workspaceIds.length > 0) payloads.push([hub.serverId, ...workspaceIds.splice(0, IDS_PER_PAYLOAD)].join(" "));
  db().$executeRaw`SELECT pg_notify(${CHANNEL}, payload) FROM unnest(${payloads}::text[]) AS payload`.catch((err) =>
    log.warn({ err }, "Could not tell the other servers of a change"),
  );
}

/** Each server keeps one listener, whose last query stays on show. */
export async function hasOtherServers(): Promise<boolean> {
  const listeners = await db().$queryRaw<unknown[]>`
    SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND query = ${LISTEN}`;
  return listeners.length > 1;
}

/** Exchanges changes with the other servers on this PostgreSQL. Returns the function that stops. */
export function shareChanges(connectionString: string): () => Promise<void> {
  let client: pg.Client;
  let isStopped = false;

  async function listen(): Promise<void> {
    if (isStopped) return;
    client = new pg.Client({ connectionString, keepAlive: true, keepAliveInitialDelayMillis: KEEP_ALIVE_MS });
    client.on("error", (error) => log.warn({ cause: error.message }, "Stopped hearing of other servers' changes"));
    client.once("end", () => setTimeout(listen, RECONNECT_MS).unref());
    client.on("notification", ({ payload = "" }) => {
      const [serverId, ...workspaceIds] = payload.split(" ");
      if (serverId !== hub.serverId) for (const id of workspaceIds) hub.watchers.emit(id);
    });
    try {
      await client.connect();
      await client.query(LISTEN);
      // Anything may have changed while nobody was listening.
      for (const workspaceId of hub.watchers.eventNames()) hub.watchers.emit(workspaceId);
    } catch {
      await client.end();
    }
  }

  hub.isShared = true;
  void listen();
  return () => {
    hub.isShared = false;
    isStopped = true;
    return client.end();
  };
}
