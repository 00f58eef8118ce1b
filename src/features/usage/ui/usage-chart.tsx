"use client";

import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Tooltip, TooltipContent, TooltipTrigger } from "@/components/ui/tooltip";
import { BUDGET_UNITS, type BudgetUnit } from "@/features/usage/budget-units";
import type { Report } from "@/features/usage/schema";
import { figureOf, useFigure } from "@/features/usage/ui/figures";
import { useAmount } from "@/features/usage/ui/use-amount";

type Day = Report["days"][number];

function useDate(): (day: Day) => string {
  const format = useFormatter();
  return ({ date }) => format.dateTime(new Date(date), { month: "short", day: "numeric", timeZone: "UTC" });
}

function Bar({ day, unit, tallest }: { day: Day; unit: BudgetUnit; tallest: number }): ReactNode {
  const t = useTranslations("usage");
  const figureText = useFigure();
  const dateOf = useDate();
  const figure = figureOf(day, unit);
  return (
    <Tooltip disableHoverableContent delayDuration={0}>
      <TooltipTrigger asChild>
        <div className="flex min-w-0 flex-1 items-end justify-center rounded-t-sm hover:bg-accent">
          {figure === null && (
            <div className="h-4 w-3/4 max-w-8 rounded-t-xs border border-muted-foreground border-b-0 border-dashed" />
          )}
          {figure !== null && figure > 0 && (
            <div
              className="min-h-0.5 w-3/4 max-w-8 rounded-t-xs bg-primary/80"
              style={{ height: `${(100 * figure) / tallest}%` }}
            />
          )}
        </div>
      </TooltipTrigger>
      <TooltipContent side="bottom" className="space-y-1">
        <p className="font-medium">{dateOf(day)}</p>
        {BUDGET_UNITS.map((each) => (
          <p key={each} className="flex justify-between gap-4">
            {t(`units.${each}`)}
            <span className="tabular-nums">{figureText(day, each)}</span>
          </p>
        ))}
      </TooltipContent>
    </Tooltip>
  );
}

/** The bars' figures, for those who can't see them. */
function FigureTable({ days }: { days: Day[] }): ReactNode {
  const t = useTranslations("usage");
  const figureText = useFigure();
  const dateOf = useDate();
  return (
    <table>
      <thead>
        <tr>
          <th>{t("chart.date")}</th>
          {BUDGET_UNITS.map((unit) => (
            <th key={unit}>{t(`units.${unit}`)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {days.map((day) => (
          <tr key={day.date}>
            <th scope="row">{dateOf(day)}</th>
            {BUDGET_UNITS.map((unit) => (
              <td key={unit}>{figureText(day, unit)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function UsageChart({ report: { days, timezone }, unit }: { report: Report; unit: BudgetUnit }): ReactNode {
  const t = useTranslations("usage");
  const amount = useAmount();
  const dateOf = useDate();
  const tallest = Math.max(...days.map((day) => figureOf(day, unit) ?? 0));
  const [first, last] = days.filter((_, index) => index === 0 || index === days.length - 1).map(dateOf);
  return (
    <figure aria-label={t("chart.title")} className="relative text-muted-foreground text-xs tabular-nums">
      <div aria-hidden>
        <p className="mb-1 h-4">{tallest > 0 && amount(tallest, unit)}</p>
        <div className="flex h-36 border-y [border-top-style:dashed]">
          {days.map((day) => (
            <Bar key={day.date} day={day} unit={unit} tallest={tallest} />
          ))}
        </div>
      </div>
      <div className="mt-1.5 flex justify-between gap-3 whitespace-nowrap">
        <span>{first}</span>
        <span className="truncate">{t("zone", { zone: timezone })}</span>
        <span>{last}</span>
      </div>
      <div className="sr-only">
        <FigureTable days={days.filter(({ calls }) => calls > 0)} />
      </div>
    </figure>
  );
}
