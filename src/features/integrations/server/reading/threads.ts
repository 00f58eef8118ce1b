import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { processWide } from "@/server/process-wide";
import { projectFile } from "@/server/project-file";
import { Refusal } from "../errors";
import type { Job, Readers } from "./worker";

/** A thread, started when wanted, and the jobs that wait for it. */
type Lane = { worker?: Worker; idle?: NodeJS.Timeout; waiting: number; last: Promise<unknown> };

const WORKER_FILE = "dist/reading-worker.mjs";
const JOB_MS = 20_000;
const IDLE_MS = 30_000;
/** Tags that are never closed nest a page thousands deep. */
const LIMITS = { maxOldGenerationSizeMb: 512, stackSizeMb: 32 };

const newLane = (): Lane => ({ waiting: 0, last: Promise.resolve() });
const lanes = processWide("readingLanes", () => [newLane(), newLane()] as const);

function retire(lane: Lane): void {
  void lane.worker?.terminate();
  lane.worker = undefined;
}

function startWorker(lane: Lane): Worker {
  const file = projectFile(WORKER_FILE);
  const worker = new Worker(file, { env: {}, execArgv: [], resourceLimits: LIMITS });
  worker.on("error", () => lane.worker === worker && retire(lane)).unref();
  return worker;
}

async function convert(lane: Lane, job: Job, signal: AbortSignal): Promise<unknown> {
  signal.throwIfAborted();
  clearTimeout(lane.idle);
  lane.worker ??= startWorker(lane);
  const overdue = new AbortController();
  const timer = setTimeout(() => overdue.abort(), JOB_MS);
  try {
    lane.worker.postMessage(job);
    const [result] = await once(lane.worker, "message", { signal: AbortSignal.any([signal, overdue.signal]) });
    lane.idle = setTimeout(retire, IDLE_MS, lane).unref();
    return result;
  } catch {
    retire(lane);
    throw new Refusal("The content could not be converted. A GET with http_request returns its source.");
  } finally {
    clearTimeout(timer);
  }
}

/** Parses in another thread, since a large page takes seconds. */
export function inThread<Name extends keyof Readers>(
  name: Name,
  input: Parameters<Readers[Name]>[0],
  signal: AbortSignal,
): Promise<ReturnType<Readers[Name]>> {
  const lane = lanes[0].waiting <= lanes[1].waiting ? lanes[0] : lanes[1];
  lane.waiting++;
  const result = lane.last.then(() => convert(lane, { name, input }, signal)).finally(() => lane.waiting--);
  lane.last = result.catch(() => {});
  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal.reason);
    signal.addEventListener("abort", leave);
    (result as Promise<ReturnType<Readers[Name]>>)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", leave));
  });
}
