import type { JSONValue } from "ai";
import { LRUCache } from "lru-cache";
import { operatorFetch } from "@/server/guarded-fetch";
import type { ModelConfig } from "./model";
import { type Model, withinStreamLimit } from "./model-stream";

type ProviderSettings = {
  model: Model;
  maxOutputTokens?: number;
  providerOptions?: Record<string, Record<string, JSONValue>>;
};

// Making a model builds its schemas, which costs as much as a short call.
const made = new LRUCache<string, { fetch: typeof fetch; settings: ProviderSettings }>({ max: 100 });

/** The part of a call that differs by provider. */
export async function providerSettings(config: ModelConfig, fetch = operatorFetch): Promise<ProviderSettings> {
  const key = JSON.stringify(config);
  const known = made.get(key);
  if (known?.fetch === fetch) return known.settings;
  const settings = await makeSettings(config, fetch);
  made.set(key, { fetch, settings });
  return settings;
}

/** Each provider's library is loaded at its first use. */
async function makeSettings(config: ModelConfig, fetch: typeof operatorFetch): Promise<ProviderSettings> {
  const { name, baseUrl: baseURL } = config;
  // Given no key, a library would send the operator's own from the environment.
  const access = { baseURL, fetch: withinStreamLimit(fetch), apiKey: config.apiKey ?? "" };
  switch (config.provider) {
    case "openai": {
      const { createOpenAI } = await import("@ai-sdk/openai");
      return { model: createOpenAI(access).responses(name), providerOptions: { openai: { store: false } } };
    }
    case "anthropic": {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      // Anthropic needs a limit. The library's is 4,096 for a model that it doesn't know, and it lowers ours to fit one that it does.
      const maxOutputTokens = Math.min(32_000, Math.max(8192, Math.floor(config.contextTokens / 4)));
      return { model: createAnthropic(access)(name), maxOutputTokens };
    }
    case "google": {
      const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
      return { model: createGoogleGenerativeAI(access)(name) };
    }
    case "compatible": {
      const host = URL.parse(baseURL)?.hostname ?? "";
      if (host === "api.deepseek.com")
        return { model: (await import("@ai-sdk/deepseek")).createDeepSeek(access)(name) };
      if (/^api\.moonshot\.(ai|cn)$/.test(host)) {
        return { model: (await import("@ai-sdk/moonshotai")).createMoonshotAI(access)(name) };
      }
      // OpenRouter's own library is not used: it replaces arguments that it can't parse with none, and says nothing.
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      return { model: createOpenAICompatible({ ...access, name: "compatible", includeUsage: true })(name) };
    }
  }
}
