import { useTranslations } from "next-intl";
import type { BudgetUnit } from "@/features/usage/budget-units";
import type { Totals } from "@/features/usage/schema";
import { useAmount } from "@/features/usage/ui/use-amount";

export function figureOf({ inputTokens, outputTokens, costUsd }: Totals, unit: BudgetUnit): number | null {
  if (unit === "usd") return costUsd;
  return inputTokens === null || outputTokens === null ? null : inputTokens + outputTokens;
}

export function unknownCalls(totals: Totals, unit: BudgetUnit): number {
  return unit === "usd" ? totals.unpricedCalls : totals.unmeteredCalls;
}

/** "1.25M", "≥ 1.25M" if some calls are left out, or "Unknown" if all are. */
export function useFigure(): (totals: Totals, unit: BudgetUnit) => string {
  const t = useTranslations("usage");
  const write = useAmount();
  return (totals, unit) => {
    const figure = figureOf(totals, unit);
    if (figure === null) return t("unknown");
    const amount = write(figure, unit);
    return unknownCalls(totals, unit) > 0 ? t("atLeast", { amount }) : amount;
  };
}
