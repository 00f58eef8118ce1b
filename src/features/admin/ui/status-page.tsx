"use client";

import { useQuery } from "@tanstack/react-query";
import { CircleCheckIcon } from "lucide-react";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { InstanceStatus } from "@/api/status";
import { Notice } from "@/components/notice";
import { QueryFallback } from "@/components/query-states";
import { SettingsSection } from "@/components/settings/settings-section";
import { problemsOf } from "@/features/admin/problems";
import { Figure, Figures } from "@/features/admin/ui/figures";
import { LastDaySection } from "@/features/admin/ui/last-day";
import { SetupSection } from "@/features/admin/ui/setup";
import { useDuration } from "@/lib/hooks/use-duration";
import { POLL_MS, useProblem, useTRPC } from "@/lib/trpc";

function Verdict({ status }: { status: InstanceStatus }): ReactNode {
  const t = useTranslations("admin");
  const duration = useDuration();
  const { backlog, clock, database, engine } = status;
  const seconds = {
    stopped: 0,
    clockBehind: clock.behindSeconds,
    steppedBack: clock.steppedBack?.seconds ?? 0,
    behind: backlog.overdueSeconds,
    undelivered: backlog.pendingSeconds,
    clock: Math.abs(database.clockAheadMs) / 1000,
  };
  const problems = problemsOf(status);
  if (problems.length > 0) {
    return problems.map((problem) => (
      <Notice key={problem} tone={problem === "stopped" ? "error" : "warning"}>
        {t(`problems.${problem}`, { time: duration(seconds[problem]), driver: engine.driver })}
      </Notice>
    ));
  }
  return (
    <p className="flex gap-2 rounded-lg border border-success/20 bg-success/6 px-3 py-2">
      <CircleCheckIcon className="mt-0.75 size-3.5 shrink-0 text-success" />
      {t("well")}
    </p>
  );
}

const BACKLOG = ["activeTasks", "overdueTasks", "claimed", "running", "waiting", "pendingDeliveries"] as const;

export function StatusPage(): ReactNode {
  const t = useTranslations("admin");
  const format = useFormatter();
  const problemOf = useProblem();
  // Too costly to repeat at every change in a busy workspace, so it follows by polling.
  const options = { refetchInterval: POLL_MS, staleTime: "static", gcTime: 0 } as const;
  const query = useQuery(useTRPC().admin.status.queryOptions(undefined, options));
  const { data: status, error } = query;
  if (!status) return <QueryFallback query={query} />;

  return (
    <>
      <SettingsSection title={t("title")} description={t("description")}>
        {error ? <Notice tone="error">{problemOf(error).message}</Notice> : <Verdict status={status} />}
        <Figures>
          {BACKLOG.map((name) => (
            <Figure key={name} label={t(`backlog.${name}`)} value={format.number(status.backlog[name])} />
          ))}
        </Figures>
      </SettingsSection>
      <LastDaySection day={status.lastDay} />
      <SetupSection status={status} />
    </>
  );
}
