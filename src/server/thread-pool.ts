import { pathToFileURL } from "node:url";
import PQueue from "p-queue";
import { type Options, Tinypool } from "tinypool";
import { AppError } from "@/lib/errors";
import { log } from "./log";
import { processWide } from "./process-wide";
import { projectFile } from "./project-file";
import type { Answer, Functions } from "./thread-calls";

/** So that one very long job keeps no other waiting. */
const THREADS = 2;

/** `timeoutMs` counts from a job's start, not from when it began to wait. */
type PoolOptions = Pick<Options, "env" | "idleTimeout" | "resourceLimits" | "runtime" | "serialization"> & {
  timeoutMs?: number;
  threads?: number;
};

type RunInThread = <Result>(job: unknown, signal?: AbortSignal) => Promise<Result>;

/** Runs jobs through the default export of a bundled `file`. Aborting a job stops its thread. */
export function threadPool(file: string, { timeoutMs, threads = THREADS, ...options }: PoolOptions): RunInThread {
  function start(): { pool: Tinypool; queue: PQueue } {
    const filename = pathToFileURL(projectFile(file)).href;
    const pool = new Tinypool({ filename, minThreads: 0, maxThreads: threads, execArgv: [], ...options });
    pool.on("error", (err) => log.error({ err, file }, "An idle thread failed"));
    // Jobs wait here, since Tinypool starts no new thread for those in its own queue when one is stopped or crashes.
    return { pool, queue: new PQueue({ concurrency: threads }) };
  }

  return (job, signal) => {
    const { pool, queue } = processWide(`threadPool:${file}`, start);
    async function run() {
      const stop = new AbortController();
      const timer = timeoutMs && setTimeout(() => stop.abort(), timeoutMs);
      const signals = signal ? [signal, stop.signal] : [stop.signal];
      return pool.run(job, { signal: AbortSignal.any(signals) }).finally(() => clearTimeout(timer));
    }
    return queue.add(run, { signal });
  };
}

type CallInThread<All extends Functions> = <Name extends keyof All>(
  name: Name,
  ...args: Parameters<All[Name]>
) => Promise<Awaited<ReturnType<All[Name]>>>;

/** Calls the functions that a bundled `file` gives to `answering`. Its threads end soon after their last call. */
export function threadCalls<All extends Functions>(file: string): CallInThread<All> {
  const run = threadPool(file, { idleTimeout: 30_000, resourceLimits: { maxOldGenerationSizeMb: 1024 } });
  return async (name, ...args) => {
    const answer = await run<Answer<never>>({ name, args });
    if ("refusal" in answer) throw new AppError(answer.refusal.code, answer.refusal.key, answer.refusal);
    return answer.value;
  };
}
