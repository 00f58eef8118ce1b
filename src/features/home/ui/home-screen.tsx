"use client";

import { useQuery } from "@tanstack/react-query";
import { PlusIcon, SendIcon } from "lucide-react";
import dynamic from "next/dynamic";
import { useFormatter, useTranslations } from "next-intl";
import { type ReactNode, useRef, useState } from "react";
import { Kbd } from "@/components/kbd";
import { QueryFallback } from "@/components/query-states";
import { PageHeader } from "@/components/shell/app-shell";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { Standing } from "@/features/home/schema";
import { FailingTasks } from "@/features/home/ui/failing";
import { FirstSteps } from "@/features/home/ui/first-steps";
import { NeedsYou } from "@/features/home/ui/needs-you";
import { Spending } from "@/features/home/ui/spend";
import { Today, UpNext } from "@/features/home/ui/today";
import { useTaskAction } from "@/features/tasks/ui/actions/task-actions";
import { useRowKeys } from "@/lib/hooks/use-row-keys";
import { useShortcut } from "@/lib/hooks/use-shortcut";
import { POLL_MS, useTRPC } from "@/lib/trpc";
import { cn } from "@/lib/utils";

const SummaryDialog = dynamic(async () => (await import("@/features/home/ui/summary-dialog")).SummaryDialog, {
  loading: () => null,
});

/** The whole page in one sentence. */
function Headline({ overview, isStarting }: { overview: Standing; isStarting: boolean }): ReactNode {
  const t = useTranslations("home.headline");
  const format = useFormatter();
  const { needsYou, failing, hasMoreFailing, today } = overview;
  const parts = [
    needsYou.length > 0 && t("needs", { count: needsYou.length }),
    failing.length > 0 && t(hasMoreFailing ? "manyFailing" : "failing", { count: failing.length }),
  ].filter((part) => part !== false);
  const [first, second] = parts;
  const trouble = first && second ? t("both", { first, second }) : first;
  return (
    <div className="px-1">
      <p className="text-muted-foreground">
        {format.dateTime(new Date(today.since), { weekday: "long", month: "long", day: "numeric" })}
      </p>
      <p className="text-balance font-semibold text-xl tracking-tight sm:text-2xl">
        {trouble ?? t(isStarting ? "welcome" : "allWell")}
      </p>
    </div>
  );
}

function Board({ overview, spending }: { overview: Standing; spending: ReactNode }): ReactNode {
  const { needsYou, setup, today, upcoming } = overview;
  const page = useRef<HTMLDivElement>(null);
  useRowKeys(page, false);
  const isStarting = setup !== null && !setup.done.result;
  return (
    <div
      ref={page}
      className={cn(
        "mx-auto grid w-full grid-cols-1 gap-6 p-4 pb-10 sm:p-8 sm:pt-6",
        isStarting ? "max-w-3xl" : "max-w-6xl",
      )}
    >
      <Headline overview={overview} isStarting={isStarting} />
      <div className={cn("grid grid-cols-1 items-start gap-6", !isStarting && "@4xl:grid-cols-[minmax(0,1fr)_19rem]")}>
        <div className="grid grid-cols-1 gap-6">
          {needsYou.length > 0 && <NeedsYou needs={needsYou} />}
          <FailingTasks overview={overview} />
          {!isStarting && <Today today={today} />}
          {setup && <FirstSteps setup={setup} />}
        </div>
        {!isStarting && (
          <div className="grid @2xl:@max-4xl:grid-cols-2 grid-cols-1 items-start gap-6">
            {spending}
            <UpNext upcoming={upcoming} />
          </div>
        )}
      </div>
    </div>
  );
}

export function HomeScreen(): ReactNode {
  const t = useTranslations();
  const { may } = useWorkspace();
  const begin = useTaskAction();
  const [isChoosingSummary, setChoosingSummary] = useState(false);
  const { home } = useTRPC();
  const query = useQuery(home.overview.queryOptions({}, { refetchInterval: POLL_MS }));
  const spend = useQuery(home.spend.queryOptions({}, { refetchInterval: POLL_MS }));

  function create(): void {
    if (may("task:create")) begin({ kind: "new" });
  }
  useShortcut("c", create);

  return (
    <div className="@container flex min-w-0 flex-1 flex-col">
      <PageHeader title={t("shell.sections.home")}>
        {may("channels:own") && (
          <Button variant="outline" size="sm" className="@max-md:px-1.75" onClick={() => setChoosingSummary(true)}>
            <SendIcon />
            <span className="@max-md:sr-only">{t("home.summary.title")}</span>
          </Button>
        )}
        {may("task:create") && (
          <Button size="sm" className="@max-md:px-1.75" aria-keyshortcuts="c" onClick={create}>
            <PlusIcon />
            <span className="@max-md:sr-only">{t("tasks.actions.new")}</span>
            <Kbd className="-mr-1 ml-0.5 @max-md:hidden">C</Kbd>
          </Button>
        )}
      </PageHeader>
      <div className="relative flex flex-1 flex-col overflow-y-auto">
        {query.data ? (
          <Board overview={query.data} spending={<Spending query={spend} />} />
        ) : (
          <QueryFallback query={query} />
        )}
      </div>
      {isChoosingSummary && <SummaryDialog onClose={() => setChoosingSummary(false)} />}
    </div>
  );
}
