import { EventEmitter, once } from "node:events";
import { processWide } from "@/server/process-wide";
import { settings } from "@/server/settings";
import { signals } from "@/server/signals";
import type { Link } from "./link";

// Each run has its own session with each server, in this process only. A run that goes on elsewhere opens another.

export const IDLE_MS = 10 * 60_000;

/** A run has one owner, so no session passes between members. `server` differs whenever its address or keys do. */
type SessionKey = { runId: string; server: string; isProgram: boolean };

type Session = SessionKey & {
  link?: Link;
  /** The last call in line. */
  turn: Promise<unknown>;
  calls: number;
  /** An earlier link of this run had state, and the run has not been told that it is gone. */
  wasLost: boolean;
  idle?: NodeJS.Timeout;
};

const pool = processWide("mcpSessions", () => {
  signals.on("ended", (runId) => void closeSessions(runId));
  return {
    /** From the least to the most recently used. */
    sessions: new Map<string, Session>(),
    /** Programs that are starting, running or stopping. */
    programs: 0,
    closing: new Set<Promise<void>>(),
    room: new EventEmitter().setMaxListeners(0),
  };
});

const idOf = ({ runId, server }: SessionKey): string => `${runId} ${server}`;

function freeRoom({ isProgram }: Session): void {
  if (!isProgram) return;
  pool.programs--;
  pool.room.emit("change");
}

function dropLink(session: Session): void {
  const { link } = session;
  if (!link) return;
  session.link = undefined;
  session.wasLost ||= link.hasState;
  const closing = link.close().finally(() => {
    pool.closing.delete(closing);
    freeRoom(session);
  });
  pool.closing.add(closing);
}

function end(session: Session): void {
  clearTimeout(session.idle);
  pool.sessions.delete(idOf(session));
  dropLink(session);
}

/** Ends one run's sessions, or at shutdown all. */
export async function closeSessions(runId?: string): Promise<void> {
  for (const session of pool.sessions.values()) if (runId === undefined || session.runId === runId) end(session);
  await Promise.all(pool.closing);
}

/** At the limit, the program that has been idle longest gives way, so that no run waits on another's model. */
async function takeRoom(signal: AbortSignal): Promise<void> {
  const limit = settings().CARILLON_MAX_MCP_PROGRAMS;
  let hasStoppedOne = false;
  while (pool.programs >= limit) {
    const idle = [...pool.sessions.values()].find(({ isProgram, link, calls }) => isProgram && link && calls === 0);
    if (idle && !(hasStoppedOne && pool.closing.size > 0)) {
      dropLink(idle);
      hasStoppedOne = true;
    }
    await once(pool.room, "change", { signal });
  }
  pool.programs++;
}

async function linkOf(session: Session, connect: () => Promise<Link>, signal: AbortSignal): Promise<Link> {
  if (session.link?.broken.aborted) dropLink(session);
  if (session.link) return session.link;
  if (session.isProgram) await takeRoom(signal);
  session.link = await connect().catch((error) => {
    freeRoom(session);
    throw error;
  });
  return session.link;
}

type OpenSession = {
  /** The run's link, which is made if there is none or it broke. */
  link(): Promise<Link>;
  /** Closes it, so that the next is new. */
  drop(): void;
  /** True once after the server has lost what the run's earlier calls left there. */
  takeLoss(): boolean;
};

/** Calls in one session take turns, since one may build on the last. */
export function inSession<Result>(
  key: SessionKey,
  connect: () => Promise<Link>,
  signal: AbortSignal,
  work: (session: OpenSession) => Promise<Result>,
): Promise<Result> {
  const id = idOf(key);
  const session = pool.sessions.get(id) ?? { ...key, turn: Promise.resolve(), calls: 0, wasLost: false };
  pool.sessions.delete(id);
  pool.sessions.set(id, session);
  clearTimeout(session.idle);
  session.calls++;

  const result = session.turn.then(() => {
    signal.throwIfAborted();
    return work({
      link: () => linkOf(session, connect, signal),
      drop: () => dropLink(session),
      takeLoss() {
        const { wasLost } = session;
        session.wasLost = false;
        return wasLost;
      },
    });
  });
  session.turn = result
    .catch(() => {})
    .then(() => {
      if (--session.calls > 0) return;
      // The run may have ended while this call connected.
      if (pool.sessions.get(id) !== session) return dropLink(session);
      session.idle = setTimeout(() => end(session), IDLE_MS).unref();
      pool.room.emit("change");
    });
  return result;
}
