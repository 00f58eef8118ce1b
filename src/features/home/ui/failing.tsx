"use client";

import { AlarmClockIcon, CircleCheckIcon, SendIcon } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { RowLink } from "@/components/list/row-link";
import { useDateTime } from "@/components/time";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { Failing, Standing } from "@/features/home/schema";
import { CARD, ROW, Section, useFirstRows } from "@/features/home/ui/section";
import { RetryButton } from "@/features/runs/ui/retry-button";
import { LOOKS, RunMarks } from "@/features/runs/ui/run-status";
import { useSteadyRows } from "@/lib/hooks/use-steady-rows";
import { cn } from "@/lib/utils";

const MOST_RECOVERED = 3;

const KINDS = {
  failure: LOOKS.failed,
  skip: LOOKS.skipped_missed,
  delivery: { Icon: SendIcon, colour: "text-warning" },
  deadline: { Icon: AlarmClockIcon, colour: "text-warning" },
};

function FailingRow({ task }: { task: Failing }): ReactNode {
  const t = useTranslations("home.failing");
  const dateTime = useDateTime();
  const { pathTo, userId } = useWorkspace();
  const { taskId, taskName, owner, kind, since, reason, runId, mayRetry, isPaused, recentRuns } = task;
  const { Icon, colour } = KINDS[kind];
  const facts = [
    t("since", { kind, time: dateTime(since) }),
    isPaused && t("paused"),
    owner.id !== userId && owner.name,
  ];
  return (
    <li className={cn(ROW, "flex-wrap gap-y-2")}>
      <Icon className={cn("mt-0.5 size-4 shrink-0", colour)} />
      <div className="min-w-0 flex-1 basis-48">
        <div className="flex flex-wrap items-baseline gap-x-2">
          <RowLink href={pathTo("tasks", taskId)} open={false} className="truncate font-medium">
            {taskName}
          </RowLink>
          <span className="wrap-anywhere text-muted-foreground text-xs">{facts.filter(Boolean).join(" · ")}</span>
        </div>
        {reason && <p className="wrap-anywhere line-clamp-2 text-muted-foreground">{reason}</p>}
      </div>
      <div className="relative flex items-center gap-3 self-center max-sm:w-full max-sm:justify-between max-sm:pl-7">
        <RunMarks runs={recentRuns} />
        {runId && mayRetry ? (
          <RetryButton variant="outline" className="min-w-20" runIds={[runId]} />
        ) : (
          <Button asChild size="sm" variant="outline" className="min-w-20">
            <Link href={runId ? pathTo("runs", runId) : pathTo("tasks", taskId)} prefetch={false}>
              {t(runId ? "seeRun" : "seeTask")}
            </Link>
          </Button>
        )}
      </div>
    </li>
  );
}

export function FailingTasks({ overview: { failing, hasMoreFailing, failures } }: { overview: Standing }): ReactNode {
  const t = useTranslations("home.failing");
  const dateTime = useDateTime();
  const { pathTo } = useWorkspace();
  const { rows, listRef } = useSteadyRows(
    failing.map((task) => ({ task, id: task.taskId })),
    "",
  );
  const { shown, showAll } = useFirstRows(rows, 5);
  const recovered = failures.tasks
    .filter(({ taskId, hasRecovered }) => hasRecovered && !failing.some((task) => task.taskId === taskId))
    .slice(0, MOST_RECOVERED);
  if (failing.length + recovered.length === 0) return null;
  return (
    <Section
      title={t(failing.length > 0 ? "title" : "recovered")}
      count={failing.length > 0 ? `${failing.length}${hasMoreFailing ? "+" : ""}` : undefined}
      more={{ href: `${pathTo("runs")}?status=failed`, label: t("all") }}
    >
      <div className={CARD}>
        <ul ref={listRef} className="divide-y">
          {shown.map(({ task }) => (
            <FailingRow key={task.taskId} task={task} />
          ))}
          {recovered.map(({ taskId, taskName, runId, count, lastAt }) => (
            <li key={taskId} className={cn(ROW, "bg-muted/30 py-2.5")}>
              <CircleCheckIcon className="mt-0.5 size-4 shrink-0 text-success" />
              <div className="flex min-w-0 flex-wrap items-baseline gap-x-2">
                <RowLink href={pathTo("runs", runId)} open={false} className="truncate font-medium">
                  {taskName}
                </RowLink>
                <span className="text-muted-foreground text-xs">{t("working", { count, time: dateTime(lastAt) })}</span>
              </div>
            </li>
          ))}
        </ul>
        {showAll}
      </div>
    </Section>
  );
}
