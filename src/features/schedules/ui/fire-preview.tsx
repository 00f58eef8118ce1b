"use client";

import { ClockAlertIcon } from "lucide-react";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { dateText } from "../time/wall-time";
import { toWall } from "../time/zones";
import { SkippedDays } from "./calendar-notes";
import type { DraftPreview, PreviewedFire } from "./draft-preview";
import { formatTime } from "./formats";
import { ScheduleText } from "./schedule-text";

type Zones = { zone: string; viewerZone: string };

function Fire({ fire, zone, viewerZone, withYear }: Zones & { fire: PreviewedFire; withYear: boolean }): ReactNode {
  const t = useTranslations("schedules.preview");
  const format = useFormatter();
  const { at } = fire;
  const wall = toWall(zone, at.getTime());
  const viewerWall = toWall(viewerZone, at.getTime());
  const year = withYear ? "numeric" : undefined;
  return (
    <li className="col-span-full grid min-h-6 grid-cols-subgrid items-baseline">
      <span>{format.dateTime(at, { weekday: "short", month: "short", day: "numeric", year, timeZone: zone })}</span>
      <time dateTime={at.toISOString()}>{formatTime(format, at, zone)}</time>
      <span className="flex flex-wrap items-center gap-x-3 text-muted-foreground">
        {wall !== viewerWall &&
          t(dateText(wall) === dateText(viewerWall) ? "yourTime" : "yourDayAndTime", {
            weekday: format.dateTime(at, { weekday: "short", timeZone: viewerZone }),
            time: formatTime(format, at, viewerZone),
          })}
        {fire.isMakeUpDay && <Badge>{t("makeUpDay")}</Badge>}
        {fire.clocksChanged && (
          <Badge className="border-warning/30 text-warning">
            <ClockAlertIcon />
            {t("clockChange")}
          </Badge>
        )}
      </span>
    </li>
  );
}

function Fires({ preview, now, ...zones }: Zones & { preview: DraftPreview; now: Date }): ReactNode {
  const t = useTranslations("schedules.preview");
  const { schedule, fires, isLast } = preview;
  const yearOf = (instant: Date): number => new Date(toWall(zones.zone, instant.getTime())).getUTCFullYear();
  const withYear = schedule.kind === "once" || fires.some(({ at }) => yearOf(at) !== yearOf(now));
  return (
    <>
      <p aria-live="polite" className="font-medium">
        <ScheduleText schedule={schedule} startedCount={preview.startedCount} viewerZone={zones.viewerZone} />
      </p>
      <p className="text-muted-foreground text-xs">{t(isLast ? "allFires" : "nextFires", { count: fires.length })}</p>
      <ol className="mt-1.5 grid grid-cols-[auto_auto_1fr] gap-x-3 tabular-nums empty:hidden">
        {fires.map((fire) => (
          <Fire key={fire.at.getTime()} fire={fire} withYear={withYear} {...zones} />
        ))}
      </ol>
      {preview.effect && <SkippedDays skips={preview.effect.skips} />}
    </>
  );
}

type FirePreviewProps = Zones & { preview: DraftPreview | null; now: Date; placeholder: string };

export function FirePreview({ preview, placeholder, ...props }: FirePreviewProps): ReactNode {
  const t = useTranslations("schedules.preview");
  return (
    // As tall as five fires, so that the dialog holds still while a half-typed value is refused.
    <section aria-label={t("title")} className="flex min-h-45 flex-col rounded-lg bg-muted px-3 pt-2.5 pb-2">
      {preview ? <Fires preview={preview} {...props} /> : <p className="m-auto text-muted-foreground">{placeholder}</p>}
    </section>
  );
}
