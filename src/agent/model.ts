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
  usdPerMillionTokens: { input: number; output: number } | null;
};

/** All that a model reads in one call. */
export type Prompt = { system: string; messages: ModelMessage[]; tools: ToolDefinition[] };

/** A message of the conversation, from before the run. */
export type PastMessage = { position: bigint; role: "user" | "assistant"; text: string };

/** Text, reasoning and arguments together. A model that ignores its output limit must not fill the database. */
export const MAX_TURN_CHARS = 1_000_000;
export const MAX_TURN_CALLS = 200;

/** Null where the provider reported nothing, which is not the same as 0. */
export type Usage = { inputTokens: number | null; outputTokens: number | null };

export function costOf(
  { inputTokens, outputTokens }: Usage,
  { usdPerMillionTokens: price }: ModelConfig,
): number | null {
  if (!price || inputTokens === null || outputTokens === null) return null;
  return (inputTokens * price.input + outputTokens * price.output) / 1_000_000;
}

export const cutShort = (model: string, cause: "length" | "content-filter"): Reason => ({
  code: "modelCutShort",
  values: { model: ownText(model), cause: ownText(cause) },
});
