import type { ModelMessage } from "ai";
import type { Reason } from "@/i18n/reasons";
import { ownText } from "@/lib/quote";
import type { ToolDefinition } from "./tool";

export type ModelConfig = {
  /** A workspace's model's id, or null for the instance's. */
  id: string | null;
  provider: "openai" | "anthropic" | "google" | "compatible";
  /** What the provider calls it. */
  name: string;
  baseUrl: string;
  apiKey?: string;
  /** Why its stored key can't be opened. Every call then fails, as with any bad key, so the fallback gets its turn. */
  keyFault?: string;
  /** For an address that is not the operator's own. */
  isGuarded?: boolean;
  contextTokens: number;
  /** The cap on calls in flight. */
  maxCalls: number;
  usdPerMillionTokens: Prices | null;
};

/** The last two are for input that is read from the provider's cache, or written to it. Left out, they are `input`. */
export type Prices = { input: number; output: number; cacheRead?: number; cacheWrite?: number };

/** All that a model reads in one call. */
export type Prompt = { system: string; messages: ModelMessage[]; tools: ToolDefinition[] };

/** A message of the conversation, from before the run. */
export type PastMessage = { position: bigint; role: "user" | "assistant"; text: string };

/** Text, reasoning and arguments together. A model that ignores its output limit must not fill the database. */
export const MAX_TURN_CHARS = 1_000_000;
export const MAX_TURN_CALLS = 200;

/** Null where the provider reported nothing, which is not the same as 0. */
export type Usage = { inputTokens: number | null; outputTokens: number | null };

/** The parts of a call's input that its provider read from its cache, and wrote to it. */
export type CacheUsage = { readTokens: number; writtenTokens: number };

type Cost = { usd: number; cacheSavingUsd: number };

/** The saving is below zero for a call that paid to write more to the cache than it saved by reading. */
export function costOf(inputTokens: number, outputTokens: number, prices: Prices, cache?: CacheUsage): Cost {
  const { input, output, cacheRead = input, cacheWrite = input } = prices;
  const saving = cache ? cache.readTokens * (input - cacheRead) + cache.writtenTokens * (input - cacheWrite) : 0;
  return {
    usd: (inputTokens * input + outputTokens * output - saving) / 1_000_000,
    cacheSavingUsd: saving / 1_000_000,
  };
}

export const cutShort = (model: string, cause: "length" | "content-filter"): Reason => ({
  code: "modelCutShort",
  values: { model: ownText(model), cause: ownText(cause) },
});
