import type { ModelConfig } from "@/agent/model";
import type { BudgetUnit } from "./budget-units";

/** An answer with less room than this is not worth the price of its input. */
export const LEAST_OUTPUT_TOKENS = 100;

export type Amount = Record<BudgetUnit, number>;
export type Prices = ModelConfig["usdPerMillionTokens"];

/** The most that such a call can come to, which is when all its input is written to the provider's cache. */
export function amountOf(inputTokens: number, outputTokens: number, prices: Prices): Amount {
  const usd = prices
    ? (inputTokens * (prices.cacheWrite ?? prices.input) + outputTokens * prices.output) / 1_000_000
    : 0;
  return { tokens: inputTokens + outputTokens, usd };
}
