import { isDeepStrictEqual } from "node:util";
import { parentPort } from "node:worker_threads";
import { jsonSchema } from "ai";
import { ENDED } from "@/lib/ended";
import { loadSettings } from "@/server/settings";
import { classifyFault, wasRefused } from "../model-faults";
import { takeModelTurn } from "../model-turn";
import { fetchFor } from "./fetch";
import type { FromThread, Job, Reply, ToThread } from "./protocol";

const DRAFTS_APART_MS = 100;

const calls = new Map<number, AbortController>();
const drafts = new Map<number, () => string>();
let loadedNetwork: Job["network"] | undefined;

const send = (message: FromThread): void => parentPort?.postMessage(message);

function sendDrafts(): void {
  send({ drafts: new Map([...drafts].map(([id, read]) => [id, read()])) });
  drafts.clear();
}

async function call(id: number, { tools, network, ...request }: Job, signal: AbortSignal): Promise<Reply> {
  try {
    if (!isDeepStrictEqual(network, loadedNetwork)) loadSettings(network);
    loadedNetwork = network;
    const turn = await takeModelTurn({
      ...request,
      // The engine checks a call's arguments when it makes the call.
      tools: tools.map(({ schema, ...tool }) => ({ ...tool, input: jsonSchema(schema) })),
      signal,
      fetch: fetchFor(request.model),
      onDraft(read) {
        if (drafts.size === 0) setTimeout(sendDrafts, DRAFTS_APART_MS);
        drafts.set(id, read);
      },
    });
    return { turn };
  } catch (error) {
    return { fault: classifyFault(error, request.model, new Date()), wasRefused: wasRefused(error) };
  }
}

parentPort?.on("message", async ({ id, job }: ToThread) => {
  if (!job) return calls.get(id)?.abort();
  const abort = new AbortController();
  calls.set(id, abort);
  send({ id, reply: await call(id, job, abort.signal) });
  calls.delete(id);
  // Closes a stream that was left part-way.
  abort.abort(ENDED);
});
