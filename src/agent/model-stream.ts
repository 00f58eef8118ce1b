import type { ProviderMetadata, wrapLanguageModel } from "ai";
import { MAX_TURN_CALLS, MAX_TURN_CHARS } from "./model";
import { UnusableModel } from "./model-faults";

export type Model = ReturnType<typeof wrapLanguageModel>;
type Stream = Awaited<ReturnType<Model["doStream"]>>["stream"];
export type Finish = (Stream extends ReadableStream<infer Streamed> ? Streamed : never) & { type: "finish" };

/** Far more than the longest turn takes on the wire. It stops a stream that never gets as far as a token. */
const MAX_STREAM_BYTES = 256 * 2 ** 20;

export type Part =
  | { type: "text" | "reasoning"; text: string; metadata?: ProviderMetadata }
  | { type: "call"; id: string; name: string; input: string; metadata?: ProviderMetadata };

/** What a stream has brought so far. All but `parts` is read from chat completions' own chunks. */
export type Heard = {
  parts: Part[];
  /** The SDK also reports a `reasoning` field, whose senders refuse to be given it back. */
  reasoningContent?: string;
  reasoningDetails: Record<string, unknown>[];
  finishReason?: string;
  upstreamFinishReason?: string;
  usage?: { prompt_tokens?: number; completion_tokens?: number; cached_tokens?: number };
  error?: unknown;
  isOllama?: boolean;
};

type Chunk = { choices?: Choice[]; error?: unknown; system_fingerprint?: unknown };
type Choice = {
  delta?: { reasoning_content?: unknown; reasoning_details?: unknown };
  finish_reason?: string;
  native_finish_reason?: unknown;
  usage?: Heard["usage"];
  error?: unknown;
};

const tooLong = (): UnusableModel =>
  new UnusableModel("tooLong", `It wrote more than ${MAX_TURN_CHARS.toLocaleString("en")} characters in one turn.`);

/** Gathers a model's stream into `heard`, up to its finish. */
export async function listen(stream: Stream, heard: Heard, onText: () => void): Promise<Finish> {
  const open = new Map<string, Part & { text: string }>();
  const sizes = { written: 0, streamedArguments: 0, finalArguments: 0, details: 0, calls: 0 };

  function grow(type: "text" | "reasoning", id: string, delta: string, metadata?: ProviderMetadata): void {
    const part = open.get(type + id) ?? { type, text: "" };
    if (!open.has(type + id)) heard.parts.push(part);
    open.set(type + id, part);
    part.text += delta;
    part.metadata = metadata ?? part.metadata;
    sizes.written += delta.length;
  }

  for await (const part of stream) {
    switch (part.type) {
      case "text-start":
      case "text-end":
      case "text-delta":
        grow("text", part.id, "delta" in part ? part.delta : "", part.providerMetadata);
        onText();
        break;
      case "reasoning-start":
      case "reasoning-end":
      case "reasoning-delta":
        grow("reasoning", part.id, "delta" in part ? part.delta : "", part.providerMetadata);
        break;
      case "tool-input-delta":
        sizes.streamedArguments += part.delta.length;
        break;
      case "tool-call": {
        const { toolCallId: id, toolName: name, input, providerMetadata: metadata } = part;
        heard.parts.push({ type: "call", id, name, input, metadata });
        sizes.finalArguments += id.length + name.length + input.length;
        sizes.calls += 1;
        break;
      }
      case "raw":
        sizes.details += readChunk(part.rawValue, heard);
        break;
      case "error":
        // The server's own error has more in it than the SDK passes on.
        throw heard.error ?? part.error;
      case "finish":
        if (heard.error) throw heard.error;
        return part;
    }
    const chars = sizes.written + Math.max(sizes.streamedArguments, sizes.finalArguments);
    if (Math.max(chars, sizes.details) > MAX_TURN_CHARS) throw tooLong();
    if (sizes.calls > MAX_TURN_CALLS)
      throw new UnusableModel("tooLong", `It made more than ${MAX_TURN_CALLS} tool calls in one turn.`);
  }
  throw heard.error ?? new Error("The stream ended before the answer was complete.");
}

/** Returns the size of the reasoning details that the chunk held. */
function readChunk(chunk: unknown, heard: Heard): number {
  const { choices, error, system_fingerprint: fingerprint } = (chunk ?? {}) as Chunk;
  heard.isOllama ||= fingerprint === "fp_ollama";
  const choice = choices?.[0] ?? {};
  const { reasoning_content: reasoning, reasoning_details: details } = choice.delta ?? {};
  if (typeof reasoning === "string") heard.reasoningContent = (heard.reasoningContent ?? "") + reasoning;
  // Some servers send a blank reason with the usage, after the real one.
  heard.finishReason = choice.finish_reason || heard.finishReason;
  if (typeof choice.native_finish_reason === "string") heard.upstreamFinishReason = choice.native_finish_reason;
  heard.usage = choice.usage ?? heard.usage;
  heard.error ??= error ?? choice.error;
  if (!Array.isArray(details)) return 0;
  return details.reduce((size: number, detail) => size + addDetail({ ...detail }, heard.reasoningDetails), 0);
}

/** OpenRouter streams a block of reasoning in pieces, with its signature in the last, and wants it back whole. */
function addDetail(detail: Record<string, unknown>, details: Record<string, unknown>[]): number {
  const last = details.at(-1);
  const field = detail.type === "reasoning.summary" ? "summary" : "text";
  const continues = detail.type === `reasoning.${field}` && last?.type === detail.type && last.index === detail.index;
  if (!continues || last.signature) {
    details.push(detail);
    return JSON.stringify(detail).length;
  }
  const piece = String(detail[field] ?? "");
  const given = Object.entries(detail).filter(([, value]) => value);
  Object.assign(last, Object.fromEntries(given), { [field]: `${last[field] ?? ""}${piece}` });
  return piece.length;
}

export function withinStreamLimit(fetch: typeof globalThis.fetch): typeof globalThis.fetch {
  return async (input, init) => {
    const response = await fetch(input, init);
    let bytes = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, onward) {
        bytes += chunk.length;
        if (bytes > MAX_STREAM_BYTES) throw tooLong();
        onward.enqueue(chunk);
      },
    });
    const { status, statusText, headers } = response;
    return response.body
      ? new Response(response.body.pipeThrough(counter), { status, statusText, headers: [...headers] })
      : response;
  };
}
