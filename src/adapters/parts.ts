import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { processWide } from "@/server/process-wide";
import { threadPool } from "@/server/thread-pool";
import type { Adapter, Message } from "./adapter";

/** This many take a few milliseconds, so a reminder starts no thread and waits behind no report. */
const MOST_CHARACTERS_INLINE = 500;
const MOST_CHARACTERS_KEPT = 20_000_000;
const KEPT_MS = 60_000;

type Job = { kind: string; message: Message };

const splitInThread = threadPool("dist/split-thread.mjs", {
  idleTimeout: KEPT_MS,
  resourceLimits: { maxOldGenerationSizeMb: 1024 },
});

// Each part of each destination asks again. Those that ask while it is being rendered share the answer.
const rendered = processWide(
  "splitMessages",
  () =>
    new LRUCache<string, string[], Job>({
      maxSize: MOST_CHARACTERS_KEPT,
      sizeCalculation: (parts) => parts.reduce((sum, part) => sum + part.length, 1),
      ttl: KEPT_MS,
      ttlAutopurge: true,
      updateAgeOnGet: true,
      ignoreFetchAbort: true,
      fetchMethod: (_key, _stale, { context }) => splitInThread(context),
    }),
);

/** What `adapter.split` gives. A long message takes seconds, so it is rendered once, and in another thread. */
export async function partsOf(adapter: Adapter, message: Message): Promise<string[]> {
  if (message.markdown.trim() === "") return [];
  if (adapter.isReadByProgram || message.markdown.length <= MOST_CHARACTERS_INLINE) return adapter.split(message);
  const job = { kind: adapter.kind, message };
  return rendered.forceFetch(createHash("sha256").update(JSON.stringify(job)).digest("hex"), { context: job });
}
