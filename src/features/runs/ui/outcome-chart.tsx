"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { QueryFallback } from "@/components/query-states";
import { useDateTime } from "@/components/time";
import { Tooltip, TooltipContent, TooltipTrigger } from "@/components/ui/tooltip";
import type { OutcomeBucket, Outcomes, RunFilter } from "@/features/runs/schema";
import { RUN_STATUSES, type RunStatus } from "@/features/runs/statuses";
import { LOOKS, RunStatusLabel } from "@/features/runs/ui/run-status";
import { POLL_MS, useTRPC } from "@/lib/trpc";
import { cn } from "@/lib/utils";

/** Counting more runs than this is too costly to repeat at every change, so the chart then follows by polling. */
const LIVE_UP_TO = 20_000;

function countIn(buckets: OutcomeBucket[], statuses: readonly RunStatus[] = RUN_STATUSES): number {
  return buckets.flatMap(({ counts }) => statuses.map((status) => counts[status] ?? 0)).reduce((a, b) => a + b, 0);
}

const statusesIn = (buckets: OutcomeBucket[]): RunStatus[] =>
  RUN_STATUSES.filter((status) => countIn(buckets, [status]) > 0);

function Totals({ buckets, className }: { buckets: OutcomeBucket[]; className: string }): ReactNode {
  const format = useFormatter();
  return statusesIn(buckets).map((status) => (
    <span key={status} className={cn("flex items-center gap-1.5 *:gap-1 *:font-normal", className)}>
      <RunStatusLabel status={status} />
      <span className="tabular-nums">{format.number(countIn(buckets, [status]))}</span>
    </span>
  ));
}

function Bar({ bucket, label, tallest }: { bucket: OutcomeBucket; label: string; tallest: number }): ReactNode {
  return (
    <Tooltip disableHoverableContent delayDuration={0}>
      <TooltipTrigger asChild>
        <div className="flex min-w-0 flex-1 flex-col-reverse items-center gap-px rounded-t-sm hover:bg-accent">
          {statusesIn([bucket]).map((status) => (
            <div
              key={status}
              className={cn("min-h-0.5 w-3/4 max-w-8 bg-current last:rounded-t-xs", LOOKS[status].colour)}
              style={{ height: `${(100 * countIn([bucket], [status])) / tallest}%` }}
            />
          ))}
        </div>
      </TooltipTrigger>
      <TooltipContent side="bottom" className="space-y-1">
        <p className="font-medium">{label}</p>
        <Totals buckets={[bucket]} className="justify-between gap-4" />
      </TooltipContent>
    </Tooltip>
  );
}

type ChartProps = Omit<Outcomes, "asOf"> & { labelOf: (bucket: OutcomeBucket) => string };

/** The bars' figures, for those who can't see them. */
function FigureTable({ unit, buckets, labelOf }: ChartProps): ReactNode {
  const t = useTranslations("runs");
  const statuses = statusesIn(buckets);
  return (
    <table>
      <caption>{t("chart.table", { unit })}</caption>
      <thead>
        <tr>
          <th>{t("details.due")}</th>
          {statuses.map((status) => (
            <th key={status}>{t(`status.${status}.label`)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {buckets
          .filter((bucket) => countIn([bucket]) > 0)
          .map((bucket) => (
            <tr key={bucket.start}>
              <th scope="row">{labelOf(bucket)}</th>
              {statuses.map((status) => (
                <td key={status}>{bucket.counts[status] ?? 0}</td>
              ))}
            </tr>
          ))}
      </tbody>
    </table>
  );
}

function Chart({ unit, buckets, labelOf }: ChartProps): ReactNode {
  const t = useTranslations("runs.chart");
  const format = useFormatter();
  const tallest = Math.max(...buckets.map((bucket) => countIn([bucket])));
  const ends = buckets.filter((_, index) => index === 0 || index === buckets.length - 1);
  const [first = 0, last = first] = ends.map(({ start }) => Date.parse(start));
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1">
        <p className="mr-auto text-muted-foreground max-sm:w-full">
          <span className="mr-2 font-medium text-foreground text-sm">{t("total", { count: countIn(buckets) })}</span>
          {format.dateTimeRange(first, last, { month: "short", day: "numeric" })}
        </p>
        <Totals buckets={buckets} className="text-muted-foreground" />
      </div>
      <div aria-hidden className="mt-3 flex h-16 border-b">
        {buckets.map((bucket) => (
          <Bar key={bucket.start} bucket={bucket} label={labelOf(bucket)} tallest={tallest} />
        ))}
      </div>
      <div aria-hidden className="mt-1 flex justify-between text-muted-foreground tabular-nums">
        {ends.map((bucket) => (
          <span key={bucket.start}>{labelOf(bucket)}</span>
        ))}
      </div>
      <div className="sr-only">{tallest > 0 && <FigureTable unit={unit} buckets={buckets} labelOf={labelOf} />}</div>
    </>
  );
}

export function OutcomeChart({ filter }: { filter: RunFilter }): ReactNode {
  const t = useTranslations("runs.chart");
  const trpc = useTRPC();
  const format = useFormatter();
  const dateTime = useDateTime();
  const query = useQuery(
    trpc.runs.outcomes.queryOptions(filter, {
      placeholderData: keepPreviousData,
      refetchInterval: POLL_MS,
      staleTime: ({ state }) => (countIn(state.data?.buckets ?? []) > LIVE_UP_TO ? "static" : 0),
    }),
  );
  const { data } = query;
  const labelOf = ({ start }: OutcomeBucket): string =>
    data?.unit === "hour" ? dateTime(start) : format.dateTime(new Date(start), { month: "short", day: "numeric" });

  return (
    <figure aria-label={t("title")} className="relative min-h-35.25 shrink-0 border-b px-4 py-3 text-xs">
      {data ? <Chart {...data} labelOf={labelOf} /> : <QueryFallback query={query} />}
    </figure>
  );
}
