import { threadPool } from "../thread-pool";
import { MAX_MEMORY_MB, type Reading, type ReadRequest, type Unreadable } from "./protocol";

const MAX_FILE_MB = 50;
const MAX_SECONDS = 30;

// Processes and not threads, since only a process can be held to a limit on all of its memory.
const inProcess = threadPool("dist/document-worker.mjs", {
  runtime: "child_process",
  serialization: "advanced",
  env: { TZ: "UTC" },
  timeoutMs: MAX_SECONDS * 1000,
  idleTimeout: 10_000,
});

/** For asking before a file is loaded. */
export function sizeProblem(bytes: number): Unreadable | null {
  return bytes > MAX_FILE_MB * 1024 * 1024
    ? { problem: `It is over the limit of ${MAX_FILE_MB} MB for reading.` }
    : null;
}

/** Reads text, a PDF, an XLSX or a DOCX, within limits of size, time and memory. */
export async function readDocument(request: ReadRequest, signal: AbortSignal): Promise<Reading | Unreadable> {
  try {
    return sizeProblem(request.bytes.length) ?? (await inProcess<Reading | Unreadable>(request, signal));
  } catch (error) {
    signal.throwIfAborted();
    const limit = (error as Error).name === "AbortError" ? `${MAX_SECONDS} s` : `${MAX_MEMORY_MB} MB of memory`;
    return { problem: `Reading it was stopped at the limit of ${limit}.` };
  }
}
