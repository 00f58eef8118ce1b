"use client";

import type { UseQueryResult } from "@tanstack/react-query";
import { TrendingDownIcon, TrendingUpIcon } from "lucide-react";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { RowLink } from "@/components/list/row-link";
import { QueryFallback } from "@/components/query-states";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { Spend } from "@/features/home/schema";
import { CARD, Nothing, ROW, Section } from "@/features/home/ui/section";
import type { BudgetUnit } from "@/features/usage/budget-units";
import { useAmount } from "@/features/usage/ui/use-amount";
import { cn } from "@/lib/utils";

function useSpent(): (amount: number, unit: BudgetUnit) => string {
  const t = useTranslations("home.spend");
  const amountOf = useAmount();
  return (amount, unit) => t("amount", { unit, amount: amountOf(amount, unit) });
}

/** Each day beside the same day of the week before. */
function DayBars({ days, unit }: Spend): ReactNode {
  const t = useTranslations("home.spend");
  const format = useFormatter();
  const spent = useSpent();
  const half = days.length / 2;
  const most = Math.max(...days.map((day) => day[unit]));
  const bar = (amount: number, colour: string): ReactNode => (
    <span
      className={cn("min-h-0.5 w-full max-w-3 rounded-t-[3px]", colour)}
      style={{ height: `${(100 * amount) / (most || 1)}%` }}
    />
  );
  return (
    <ul className="mt-4 flex gap-2">
      {days.slice(half).map((day, place) => {
        const before = days[place]?.[unit] ?? 0;
        const weekday = (length: "short" | "long"): string =>
          format.dateTime(new Date(day.date), { weekday: length, timeZone: "UTC" });
        const label = t("day", {
          day: weekday("long"),
          current: spent(day[unit], unit),
          previous: spent(before, unit),
        });
        return (
          <li key={day.date} title={label} className="min-w-0 flex-1">
            <span role="img" aria-label={label} className="flex h-16 items-end justify-center gap-0.5">
              {bar(before, "bg-input")}
              {bar(day[unit], "bg-primary")}
            </span>
            <span
              aria-hidden
              className={cn(
                "mt-1 block whitespace-nowrap text-center text-xs",
                place < half - 1 ? "text-muted-foreground" : "font-semibold",
              )}
            >
              {weekday("short")}
            </span>
          </li>
        );
      })}
    </ul>
  );
}

function Totals({ spend }: { spend: Spend }): ReactNode {
  const t = useTranslations("home.spend");
  const format = useFormatter();
  const spent = useSpent();
  const { unit, unpricedCalls } = spend;
  const [current, previous] = [spend.current[unit], spend.previous[unit]];
  const change = previous > 0 ? current / previous - 1 : 0;
  const Trend = change > 0 ? TrendingUpIcon : TrendingDownIcon;
  return (
    <div className="p-4">
      <p className="flex flex-wrap items-center gap-x-2">
        <span className="font-semibold text-2xl tabular-nums tracking-tight">{spent(current, unit)}</span>
        {Math.abs(change) >= 0.01 && (
          <span className="flex items-center gap-1 rounded-full bg-accent px-2 py-0.5 font-medium text-xs tabular-nums">
            <Trend className={cn("size-3", change > 0 ? "text-warning" : "text-success")} />
            {format.number(change, { style: "percent", signDisplay: "always" })}
          </span>
        )}
      </p>
      <p className="mt-0.5 flex items-center gap-1.5 text-muted-foreground text-xs">
        <span className="size-2 rounded-xs bg-input" />
        {t("before", { amount: spent(previous, unit) })}
      </p>
      <DayBars {...spend} />
      {unit === "usd" && unpricedCalls > 0 && (
        <p className="mt-2 text-muted-foreground text-xs">{t("unpriced", { count: unpricedCalls })}</p>
      )}
    </div>
  );
}

function Figures({ spend }: { spend: Spend }): ReactNode {
  const t = useTranslations();
  const format = useFormatter();
  const spent = useSpent();
  const { pathTo } = useWorkspace();
  const isUsed = spend.current.tokens + spend.previous.tokens + spend.unpricedCalls > 0;
  return (
    <>
      {isUsed ? <Totals spend={spend} /> : <Nothing>{t("home.spend.none")}</Nothing>}
      <ul aria-label={t("home.spend.jumps")} className="empty:hidden">
        {spend.jumps.map(({ taskId, taskName, unit, current, previous }) => (
          <li key={taskId} className={cn(ROW, "items-center border-t py-2")}>
            <div className="min-w-0 flex-1">
              <RowLink href={pathTo("tasks", taskId)} open={false} className="block truncate font-medium">
                {taskName}
              </RowLink>
              <p className="text-muted-foreground text-xs tabular-nums">
                {t("home.spend.jump", { current: spent(current, unit), previous: spent(previous, unit) })}
              </p>
            </div>
            <span className="flex shrink-0 items-center gap-1 font-medium tabular-nums">
              <TrendingUpIcon className="size-3.5 text-warning" />
              {format.number(current / previous, { maximumSignificantDigits: 2 })}×
            </span>
          </li>
        ))}
      </ul>
    </>
  );
}

export function Spending({ query }: { query: UseQueryResult<Spend, unknown> }): ReactNode {
  const t = useTranslations();
  const { pathTo } = useWorkspace();
  return (
    <Section title={t("home.spend.title")} more={{ href: pathTo("usage"), label: t("shell.sections.usage") }}>
      <div className={CARD}>{query.data ? <Figures spend={query.data} /> : <QueryFallback query={query} />}</div>
    </Section>
  );
}
