"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { ActivityIcon, DownloadIcon, SearchIcon } from "lucide-react";
import { useParams } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { z } from "zod";
import { EmptyState } from "@/components/empty-state";
import { LoadMore, QueryFallback } from "@/components/query-states";
import { PageHeader } from "@/components/shell/app-shell";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { RUN_TRIGGERS } from "@/features/runs/origins";
import type { RunFilter } from "@/features/runs/schema";
import { RUN_STATUSES } from "@/features/runs/statuses";
import { DateFilter } from "@/features/runs/ui/date-filter";
import { ChoiceFilter, FilterBar, TaskFilter } from "@/features/runs/ui/filter-controls";
import { OutcomeChart } from "@/features/runs/ui/outcome-chart";
import { RunRow } from "@/features/runs/ui/run-row";
import { RunStatusLabel } from "@/features/runs/ui/run-status";
import { useRowKeys } from "@/lib/hooks/use-row-keys";
import { useSteadyRows } from "@/lib/hooks/use-steady-rows";
import { type UrlFilters, useUrlFilters } from "@/lib/hooks/use-url-filters";
import { itemsOf, PAGED, POLL_MS, useTRPC } from "@/lib/trpc";
import { cn } from "@/lib/utils";

const dateSchema = z.iso.date();

function readFilters(params: URLSearchParams): RunFilter {
  return {
    status: RUN_STATUSES.find((status) => status === params.get("status")),
    taskId: params.get("taskId") || undefined,
    trigger: RUN_TRIGGERS.find((trigger) => trigger === params.get("trigger")),
    from: dateSchema.safeParse(params.get("from")).data,
    to: dateSchema.safeParse(params.get("to")).data,
  };
}

function RunFilters({ filters, search, change, clear }: UrlFilters<RunFilter>): ReactNode {
  const t = useTranslations("runs");
  return (
    <FilterBar onClear={search ? clear : undefined}>
      <ChoiceFilter
        anyLabel={t("filters.anyStatus")}
        options={RUN_STATUSES}
        labelOf={(status) => <RunStatusLabel status={status} />}
        value={filters.status}
        onChange={(status) => change({ status })}
      />
      <TaskFilter value={filters.taskId} onChange={(taskId) => change({ taskId })} />
      <ChoiceFilter
        anyLabel={t("filters.anyTrigger")}
        options={RUN_TRIGGERS}
        labelOf={(trigger) => t(`trigger.${trigger}`)}
        value={filters.trigger}
        onChange={(trigger) => change({ trigger })}
      />
      <DateFilter value={filters} onChange={change} />
    </FilterBar>
  );
}

export function RunList(): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const { pathTo } = useWorkspace();
  const { workspace, runId: openId } = useParams<{ workspace: string; runId?: string }>();
  const url = useUrlFilters(readFilters);
  const { filters, search } = url;
  const query = useInfiniteQuery(
    trpc.runs.list.infiniteQueryOptions(filters, {
      ...PAGED,
      refetchInterval: POLL_MS,
      placeholderData: keepPreviousData,
    }),
  );
  const { rows, listRef } = useSteadyRows(itemsOf(query.data), query.isPlaceholderData ? "loading" : search);
  useRowKeys(listRef, openId !== undefined);

  const empty = query.data && rows.length === 0 && !query.isPlaceholderData;
  return (
    <section className={cn("@container flex min-w-0 flex-1 flex-col", openId && "max-lg:hidden")}>
      <PageHeader title={t("shell.sections.runs")}>
        <Button asChild variant="outline" size="sm">
          <a href={`/api/export/${workspace}/runs${search}`} download>
            <DownloadIcon />
            {t("runs.export.action")}
          </a>
        </Button>
      </PageHeader>
      <RunFilters {...url} />
      <div className="flex flex-1 flex-col overflow-y-auto">
        {!query.data && <QueryFallback query={query} />}
        {empty && search && <EmptyState icon={SearchIcon} title={t("runs.list.noMatch")} />}
        {empty && !search && (
          <EmptyState
            icon={ActivityIcon}
            title={t("runs.list.emptyTitle")}
            description={t("runs.list.emptyDescription")}
          />
        )}
        {rows.length > 0 && <OutcomeChart filter={filters} />}
        <ul aria-label={t("shell.sections.runs")} ref={listRef}>
          {rows.map((run) => (
            <RunRow key={run.id} run={run} href={pathTo("runs", run.id) + search} open={run.id === openId} />
          ))}
        </ul>
        <LoadMore query={query} label={t("runs.older")} />
      </div>
    </section>
  );
}
