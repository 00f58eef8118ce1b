// The process that read.ts starts.
import { Worker } from "node:worker_threads";
import { UnreadableError } from "./errors";
import { openDocument } from "./open";
import { splitParts } from "./parts";
import { MAX_MEMORY_MB, type Reading, type ReadRequest, type Unreadable } from "./protocol";
import { textShape } from "./shapes";

// A PDF's streams unpack into buffers, which no limit on the heap counts, while this thread is too busy to notice.
const WATCHDOG = `setInterval(() => {
  const isOver = process.memoryUsage.rss() > ${MAX_MEMORY_MB} * 1024 * 1024;
  if (isOver || process.ppid !== ${process.ppid}) process.kill(process.pid, "SIGKILL");
}, 20)`;
new Worker(WATCHDOG, { eval: true }).unref();

const MAX_CAUSE_CHARS = 200;

function problemOf(error: unknown): string {
  if (error instanceof UnreadableError) return error.message;
  return `It is damaged, or is not what it seems: ${(error as Error).message.slice(0, MAX_CAUSE_CHARS)}`;
}

/** A file whose shape can't be told can still be read in parts. */
function shapeOrProblem(shape: () => string): string {
  try {
    return shape();
  } catch (error) {
    return problemOf(error);
  }
}

export default async function read({ bytes, name, part, wantsText }: ReadRequest): Promise<Reading | Unreadable> {
  try {
    const { text, syntax, shape } = await openDocument(bytes, name);
    const encoded = Buffer.from(text);
    const parts = splitParts(encoded, syntax);
    const asked = parts[(part ?? 1) - 1];
    return {
      text: wantsText ? text : "",
      parts: parts.length,
      part: asked && { text: encoded.toString("utf8", asked.start, asked.end), isCutInside: asked.isCutInside },
      shape: part ? "" : shapeOrProblem(shape ?? (() => textShape(encoded, parts))),
      isData: shape !== undefined,
    };
  } catch (error) {
    return { problem: problemOf(error) };
  }
}
