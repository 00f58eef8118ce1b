"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import dynamic from "next/dynamic";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Notice } from "@/components/notice";
import { QueryFallback } from "@/components/query-states";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { DataEnds } from "@/features/schedules/ui/calendar-notes";
import { zoneLabel } from "@/features/schedules/ui/formats";
import { TasksHeader } from "@/features/tasks/ui/list/tasks-header";
import type { Section } from "@/lib/paths";
import { POLL_MS, useTRPC } from "@/lib/trpc";
import { cn } from "@/lib/utils";
import { Agenda } from "./agenda";
import { DayDialog } from "./day-dialog";
import { OUTLINED, SOLID } from "./entry";
import { Toolbar } from "./toolbar";
import { type Place, usePlace, useZone } from "./use-place";

// react-big-calendar measures the page, and a phone that stays on the agenda never needs it.
const Grid = dynamic(async () => (await import("./grid")).Grid, { ssr: false, loading: () => null });

const BANNER = "shrink-0 rounded-none border-x-0 border-t-0 px-4";

function PartialNotice(): ReactNode {
  const t = useTranslations("calendar");
  const { pathTo } = useWorkspace();
  const linkTo = (section: Section, text: ReactNode): ReactNode => (
    <Link href={pathTo(section)} prefetch={false} className="underline underline-offset-2">
      {text}
    </Link>
  );
  return (
    <Notice tone="warning" className={BANNER}>
      {t.rich("partial", { tasks: (text) => linkTo("tasks", text), runs: (text) => linkTo("runs", text) })}
    </Notice>
  );
}

function Legend(): ReactNode {
  const t = useTranslations("calendar");
  return (
    <div className="flex h-8 shrink-0 items-center gap-1.5 whitespace-nowrap border-t px-4 text-muted-foreground text-xs">
      <span className={cn("size-3 rounded-sm max-sm:hidden", SOLID, "bg-current/35")} />
      <span className="mr-2.5 max-sm:hidden">{t("recorded")}</span>
      <span className={cn("size-3 rounded-sm max-sm:hidden", OUTLINED)} />
      <span className="max-sm:hidden">{t("upcoming")}</span>
      <span className="truncate sm:ml-auto">{t("zone", { zone: zoneLabel(useZone()) })}</span>
    </div>
  );
}

function Days({ place }: { place: Place }): ReactNode {
  const { view, date, today } = place;
  const [openDate, setOpenDate] = useState<string | null>(null);
  const range = useQuery(
    useTRPC().calendar.range.queryOptions(
      { view, date },
      { placeholderData: keepPreviousData, refetchInterval: POLL_MS },
    ),
  );
  const days = range.isPlaceholderData ? undefined : range.data?.days;

  function content(): ReactNode {
    if (view !== "agenda" && (days || !range.error))
      return <Grid place={place} days={days ?? []} onMore={setOpenDate} />;
    return days ? <Agenda days={days} today={today} onMore={setOpenDate} /> : <QueryFallback query={range} />;
  }

  return (
    <>
      {range.data?.isPartial && <PartialNotice />}
      {range.data?.holidaysEndOn && <DataEnds date={range.data.holidaysEndOn} className={BANNER} />}
      <div aria-busy={!days && !range.error} className="flex min-h-0 flex-1 flex-col">
        {content()}
      </div>
      {openDate && <DayDialog view={view} date={openDate} onClose={() => setOpenDate(null)} />}
    </>
  );
}

export function CalendarScreen(): ReactNode {
  const place = usePlace();
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <TasksHeader view="calendar" />
      {place && (
        <>
          <Toolbar place={place} />
          <Days place={place} />
          <Legend />
        </>
      )}
    </div>
  );
}
