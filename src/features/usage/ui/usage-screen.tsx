"use client";

import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { SegmentedControl } from "@/components/form/segmented-control";
import { QueryFallback } from "@/components/query-states";
import { PageHeader } from "@/components/shell/app-shell";
import { BUDGET_UNITS, type BudgetUnit } from "@/features/usage/budget-units";
import { localDate } from "@/features/usage/rules";
import type { BudgetStatus } from "@/features/usage/schema";
import { datesOf, type PeriodChoice, PeriodPicker, readPeriod } from "@/features/usage/ui/period-picker";
import { UsageReport } from "@/features/usage/ui/usage-report";
import { WorkspaceBudget } from "@/features/usage/ui/workspace-budget";
import { useUrlFilters } from "@/lib/hooks/use-url-filters";
import { POLL_MS, useTRPC } from "@/lib/trpc";

type View = PeriodChoice & { show?: BudgetUnit };

function readView(params: URLSearchParams): View {
  return { ...readPeriod(params), show: BUDGET_UNITS.find((unit) => unit === params.get("show")) };
}

function Usage({ status }: { status: BudgetStatus }): ReactNode {
  const t = useTranslations("usage");
  const { filters: view, change } = useUrlFilters(readView);
  const today = localDate(status.timezone, new Date());
  const unit = view.show ?? "tokens";
  return (
    <div className="mx-auto max-w-5xl space-y-6 p-4 @xl:p-6">
      <WorkspaceBudget status={status} />
      <div className="flex flex-wrap items-center gap-2">
        <PeriodPicker value={view} today={today} onChange={change} />
        <SegmentedControl
          label={t("measure")}
          className="ml-auto"
          options={BUDGET_UNITS}
          labelOf={(each) => t(`units.${each}`)}
          value={unit}
          onChange={(show) => change({ show })}
        />
      </div>
      <UsageReport {...datesOf(view, today)} unit={unit} />
    </div>
  );
}

export function UsageScreen(): ReactNode {
  const t = useTranslations("usage");
  const trpc = useTRPC();
  const query = useQuery(trpc.usage.budget.queryOptions(undefined, { refetchInterval: POLL_MS }));
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title={t("title")} />
      <div className="@container min-h-0 flex-1 overflow-y-auto">
        {query.data ? <Usage status={query.data} /> : <QueryFallback query={query} />}
      </div>
    </div>
  );
}
