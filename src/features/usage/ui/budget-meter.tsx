"use client";

import { useQuery } from "@tanstack/react-query";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useDateTime } from "@/components/time";
import type { Budget } from "@/features/usage/budget";
import { BUDGET_UNITS, type BudgetUnit, WARNING_SHARE } from "@/features/usage/budget-units";
import { useAmount } from "@/features/usage/ui/use-amount";
import { POLL_MS, pollWhileFound, useTRPC } from "@/lib/trpc";
import { cn } from "@/lib/utils";

type BudgetMeterProps = { budget: Budget; used: Record<BudgetUnit, number>; resetsAt: string };

export function BudgetMeter({ budget, used, resetsAt }: BudgetMeterProps): ReactNode {
  const t = useTranslations("usage.meter");
  const format = useFormatter();
  const amount = useAmount();
  const dateTime = useDateTime();
  return (
    <div className="space-y-2">
      {BUDGET_UNITS.map((unit) => {
        const limit = budget[unit];
        if (limit === undefined) return null;
        const share = used[unit] / limit;
        return (
          <div key={unit} className="space-y-1.5">
            <p className="flex justify-between gap-3 tabular-nums">
              {t(unit, { used: amount(used[unit], unit), limit: amount(limit, unit), period: budget.period })}
              <span className="text-muted-foreground">{format.number(share, { style: "percent" })}</span>
            </p>
            <div aria-hidden className="h-1.5 overflow-hidden rounded-full bg-border">
              <div
                className={cn("h-full max-w-full rounded-full", share < WARNING_SHARE ? "bg-primary" : "bg-warning")}
                style={{ width: `${share * 100}%` }}
              />
            </div>
          </div>
        );
      })}
      <p className="text-muted-foreground text-xs">{t("resets", { time: dateTime(resetsAt) })}</p>
    </div>
  );
}

export function TaskBudgetMeter({ taskId }: { taskId: string }): ReactNode {
  const t = useTranslations("usage.meter");
  const trpc = useTRPC();
  const { data } = useQuery(
    trpc.tasks.budget.queryOptions({ id: taskId }, { refetchInterval: (query) => pollWhileFound(query, POLL_MS) }),
  );
  if (!data) return null;
  return data.budget ? <BudgetMeter {...data} budget={data.budget} /> : t("noCap");
}
