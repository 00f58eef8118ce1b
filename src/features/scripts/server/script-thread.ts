import { Worker } from "node:worker_threads";
import { log } from "@/server/log";
import { projectFile } from "@/server/project-file";
import { pacer } from "@/server/slices";
import type { FromThread, Job, Limit, Progress, Reply, ThreadOptions, ToThread } from "./thread/protocol";

/** A script is interrupted at its time, but not inside a slow built-in. For that, its thread is stopped this much later. */
const GRACE_MS = 500;
// The heap is for the files that scripts write. WebAssembly's frames are several times the size that QuickJS counts.
const RESOURCE_LIMITS = { maxOldGenerationSizeMb: 1024, stackSizeMb: 64 };

/** `lost` if the thread was stopped, and not on this script's account. */
type Answer = Progress | "lost";
type Waiter = { leftMs: number; onLog(text: string): void; resolve(answer: Answer): void };

export type ScriptThread = {
  run(job: Job, leftMs: number, onLog: Waiter["onLog"]): Promise<Answer>;
  /** Sends all but the last part of a reply, since one message of megabytes would hold up fires. Gives the rest. */
  sendAhead(id: number, reply: Reply): Promise<Reply>;
  drop(id: number): void;
  stop(): void;
  isStopped(): boolean;
};

export function startThread(workerData: ThreadOptions = {}): ScriptThread {
  const worker = new Worker(projectFile("dist/script-thread.mjs"), {
    workerData,
    env: {},
    execArgv: [],
    resourceLimits: RESOURCE_LIMITS,
  });
  // The thread answers in order, so the first is the one that it is working on.
  const waiters: Waiter[] = [];
  let state: "starting" | "ready" | "stopped" = "starting";
  let watchdog: NodeJS.Timeout | undefined;
  const send = (message: ToThread): void => worker.postMessage(message);

  function stop(limit?: Limit): void {
    state = "stopped";
    clearTimeout(watchdog);
    void worker.terminate();
    if (limit) waiters.shift()?.resolve({ log: "", usedMs: 0, next: { limit } });
    for (const { resolve } of waiters.splice(0)) resolve("lost");
  }

  function watchFirst(): void {
    clearTimeout(watchdog);
    const [first] = waiters;
    if (!first || state !== "ready") return;
    // If this thread was the busy one, the answer is already waiting, and is read first.
    const stopIfStuck = (): unknown => setImmediate(() => waiters[0] === first && stop("time"));
    watchdog = setTimeout(stopIfStuck, first.leftMs + GRACE_MS);
  }

  worker.on("message", (message: FromThread) => {
    if (message !== "ready" && "logged" in message) return waiters[0]?.onLog(message.logged);
    if (message !== "ready") waiters.shift()?.resolve(message);
    else if (state === "starting") state = "ready";
    watchFirst();
  });
  worker.on("error", (err: NodeJS.ErrnoException) => {
    if (err.code === "ERR_WORKER_OUT_OF_MEMORY") return stop("memory");
    log.error({ err }, "A thread that runs scripts failed");
    stop();
  });
  worker.unref();

  return {
    run: (job, leftMs, onLog) =>
      new Promise((resolve) => {
        if (state === "stopped") return resolve("lost");
        send(job);
        if (waiters.push({ leftMs, onLog, resolve }) === 1) watchFirst();
      }),
    async sendAhead(id, reply) {
      const pace = pacer();
      for (const part of reply.parts.slice(0, -1)) {
        send({ id, part });
        await pace();
      }
      return { ...reply, parts: reply.parts.slice(-1) };
    },
    drop: (id) => send({ drop: id }),
    stop: () => stop(),
    isStopped: () => state === "stopped",
  };
}
