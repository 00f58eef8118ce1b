import type { ModelConfig } from "@/agent/model";
import { settings } from "@/server/settings";
import { PRESETS } from "../presets";

/** The model that the operator set for the whole instance, if any. */
export function instanceModel(): ModelConfig | null {
  const { CARILLON_MODEL: name, CARILLON_MODEL_INPUT_PRICE: input, CARILLON_MODEL_OUTPUT_PRICE: output } = settings();
  if (!name) return null;
  const cacheRead = settings().CARILLON_MODEL_CACHED_INPUT_PRICE;
  return {
    id: null,
    provider: settings().OPENAI_BASE_URL ? "compatible" : "openai",
    name,
    contextTokens: settings().CARILLON_MODEL_CONTEXT_TOKENS,
    baseUrl: settings().OPENAI_BASE_URL ?? PRESETS.openai.baseUrl,
    apiKey: settings().OPENAI_API_KEY,
    maxCalls: settings().CARILLON_MODEL_MAX_CALLS,
    usdPerMillionTokens: input === undefined || output === undefined ? null : { input, output, cacheRead },
  };
}
