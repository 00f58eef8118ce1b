import type { ModelConfig } from "@/agent/model";
import type { BudgetUnit } from "./budget-units";

/** An answer with less room than this is not worth the price of its input. */
export const LEAST_OUTPUT_TOKENS = 100;

export type Amount = Record<BudgetUnit, number>;
export type Prices = ModelConfig["usdPerMillionTokens"];

export function amountOf(inputTokens: number, outputTokens: number, prices: Prices): Amount {
  const usd = prices ? (inputTokens * prices.input + outputTokens * prices.output) / 1_000_000 : 0;
  return { tokens: inputTokens + outputTokens, usd };
}
