import PQueue from "p-queue";
import { processWide } from "@/server/process-wide";
import { settings } from "@/server/settings";
import { MAX_MEMORY_MB } from "../limits";
import { type ScriptThread, startThread } from "./script-thread";
import type { Allowance, Asking, Ending, Job, Reply, Script } from "./thread/protocol";

// Every script starts in one shared thread. One that needs more than a little time or memory is replayed in a thread
// of its own, so that short scripts are cheap and never wait for long ones.

const SHARED: Allowance = { ms: 200, memoryMb: 24 };
const LARGEST_SHARED_REPLY = 1_000_000;
const SHARED_ATTEMPTS = 3;
/** Starting it costs many short scripts' time, so it is kept from one hourly fire to the next. */
const IDLE_MS = 65 * 60_000;
/** Unless many have used it at once, since it keeps the memory of each. */
const CROWD = { sharers: 8, idleMs: 30_000 };
const OWN_THREADS = 4;
const OWN_THREADS_PER_OWNER = 2;

type Threads = {
  shared?: ScriptThread;
  sharers: number;
  wasCrowded?: boolean;
  idle?: NodeJS.Timeout;
  lastId: number;
  own: PQueue;
  ownByOwner: Map<string, PQueue>;
};

const threads = processWide<Threads>("scriptThreads", () => ({
  sharers: 0,
  lastId: 0,
  own: new PQueue({ concurrency: OWN_THREADS }),
  ownByOwner: new Map(),
}));

export type Execution<Stop> = {
  script: Script;
  ownerId: string;
  signal: AbortSignal;
  /** Requests come one at a time. A script may start over, and must then get the same reply at each `position`. */
  answer(asking: Asking, position: number): Promise<Reply | { stop: Stop }>;
  /** Given all of its log whenever that grows. */
  onLog?(log: string): void;
};

type Executed<Stop> = { log: string; end: Ending | { stop: Stop } };

async function playIn<Stop>(
  thread: ScriptThread,
  allowance: Allowance,
  { script, signal, answer, onLog }: Execution<Stop>,
): Promise<Executed<Stop> | "lost"> {
  const id = ++threads.lastId;
  let job: Job = { id, script, allowance };
  let leftMs = allowance.ms;
  let log = "";
  function addToLog(text: string): void {
    log += text;
    if (text) onLog?.(log);
  }
  try {
    for (let position = 0; ; position++) {
      const progress = await thread.run(job, leftMs, addToLog);
      signal.throwIfAborted();
      if (progress === "lost") return progress;
      addToLog(progress.log);
      leftMs = allowance.ms - progress.usedMs;
      if (!("request" in progress.next)) return { log, end: progress.next };
      const reply = await answer(progress.next, position);
      if ("stop" in reply) return { log, end: reply };
      const length = reply.parts.reduce((sum, part) => sum + part.length, 0);
      if (allowance === SHARED && length > LARGEST_SHARED_REPLY) return { log, end: { limit: "memory" } };
      job = { id, reply: await thread.sendAhead(id, reply) };
    }
  } finally {
    thread.drop(id);
  }
}

async function inSharedThread<Stop>(execution: Execution<Stop>): Promise<Executed<Stop> | "lost"> {
  if (!threads.shared || threads.shared.isStopped()) {
    threads.shared = startThread();
    threads.wasCrowded = false;
  }
  clearTimeout(threads.idle);
  if (++threads.sharers > CROWD.sharers) threads.wasCrowded = true;
  try {
    return await playIn(threads.shared, SHARED, execution);
  } finally {
    if (--threads.sharers === 0)
      threads.idle = setTimeout(threads.shared.stop, threads.wasCrowded ? CROWD.idleMs : IDLE_MS).unref();
  }
}

async function inOwnThread<Stop>(execution: Execution<Stop>): Promise<Executed<Stop>> {
  const { ownerId, signal } = execution;
  async function play(): Promise<Executed<Stop>> {
    const thread = startThread({ hasLowPriority: true });
    signal.addEventListener("abort", thread.stop);
    const allowance = { ms: settings().CARILLON_MAX_SCRIPT_SECONDS * 1000, memoryMb: MAX_MEMORY_MB };
    const played = await playIn(thread, allowance, execution).finally(thread.stop);
    signal.removeEventListener("abort", thread.stop);
    return played === "lost" ? { log: "", end: { error: "The engine that runs scripts failed." } } : played;
  }

  const queue = threads.ownByOwner.get(ownerId) ?? new PQueue({ concurrency: OWN_THREADS_PER_OWNER });
  if (!threads.ownByOwner.has(ownerId)) queue.once("idle", () => threads.ownByOwner.delete(ownerId));
  threads.ownByOwner.set(ownerId, queue);
  return queue.add(() => threads.own.add(play, { signal }), { signal });
}

/** Runs a script off the main thread, until it ends or `answer` stops it. */
export async function execute<Stop>(execution: Execution<Stop>): Promise<Executed<Stop>> {
  for (let attempt = 0; attempt < SHARED_ATTEMPTS; attempt++) {
    const played = await inSharedThread(execution);
    if (played === "lost") continue;
    if ("limit" in played.end && (played.end.limit === "time" || played.end.limit === "memory")) break;
    return played;
  }
  return inOwnThread(execution);
}
