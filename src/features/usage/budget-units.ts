export const BUDGET_UNITS = ["tokens", "usd"] as const;
export type BudgetUnit = (typeof BUDGET_UNITS)[number];

/** The share of a budget at which a warning is sent and its meter changes colour. */
export const WARNING_SHARE = 0.8;
