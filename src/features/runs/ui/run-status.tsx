"use client";

import {
  BellOffIcon,
  CircleCheckIcon,
  CircleDashedIcon,
  CircleMinusIcon,
  CirclePauseIcon,
  CircleSlashIcon,
  CircleXIcon,
  ClockAlertIcon,
  LoaderCircleIcon,
  type LucideIcon,
} from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { DateTime } from "@/components/time";
import { Tooltip, TooltipContent, TooltipTrigger } from "@/components/ui/tooltip";
import { DeliveryLine, isLost } from "@/features/channels/ui/delivery-status";
import type { RunMark } from "@/features/runs/schema";
import type { RunStatus } from "@/features/runs/statuses";
import { useReasonText } from "@/features/runs/ui/run-reason";
import { cn } from "@/lib/utils";

/** How each status looks on every screen. Its label and explanation are the messages under `runs.status`. */
export const LOOKS: Record<RunStatus | "quiet", { Icon: LucideIcon; colour: string }> = {
  claimed: { Icon: CircleDashedIcon, colour: "text-primary" },
  running: { Icon: LoaderCircleIcon, colour: "text-primary" },
  waiting: { Icon: CirclePauseIcon, colour: "text-primary" },
  succeeded: { Icon: CircleCheckIcon, colour: "text-success" },
  quiet: { Icon: BellOffIcon, colour: "text-success/60" },
  failed: { Icon: CircleXIcon, colour: "text-destructive" },
  cancelled: { Icon: CircleSlashIcon, colour: "text-muted-foreground" },
  skipped_missed: { Icon: ClockAlertIcon, colour: "text-warning" },
  skipped_busy: { Icon: CircleMinusIcon, colour: "text-warning" },
};

type Shown = { status: RunStatus; quiet?: boolean };

const lookOf = ({ status, quiet }: Shown): keyof typeof LOOKS => (quiet ? "quiet" : status);

export function RunStatusLabel(run: Shown): ReactNode {
  const t = useTranslations("runs.status");
  const status = lookOf(run);
  const { Icon, colour } = LOOKS[status];
  return (
    <span title={t(`${status}.explanation`)} className="inline-flex shrink-0 items-center gap-2 font-medium">
      <Icon className={cn("size-3.5", colour, status === "running" && "animate-spin")} />
      {t(`${status}.label`)}
    </span>
  );
}

const SLOTS = [9, 8, 7, 6, 5, 4, 3, 2, 1, 0];
const BAR = "block w-1 rounded-full";

function Mark({ run }: { run: RunMark }): ReactNode {
  const t = useTranslations("runs.status");
  const reason = useReasonText()(run);
  const lost = run.deliveries.filter(isLost);
  // Height repeats what colour says, for readers who can't tell red from green.
  const height = run.status === "failed" ? "h-5" : run.status === "succeeded" ? "h-3.5" : "h-2";
  return (
    <Tooltip disableHoverableContent>
      <TooltipTrigger asChild>
        <span className="flex h-5 items-center px-px">
          <span
            className={cn(
              BAR,
              "bg-current",
              height,
              lost.length > 0 ? "text-warning" : LOOKS[lookOf(run)].colour,
              run.status === "running" && "animate-pulse",
            )}
          />
        </span>
      </TooltipTrigger>
      <TooltipContent className="space-y-1">
        <div className="flex items-center justify-between gap-4">
          <RunStatusLabel {...run} />
          <DateTime value={run.scheduledFor} className="text-muted-foreground" />
        </div>
        <p className="line-clamp-4 text-muted-foreground">{reason ?? t(`${lookOf(run)}.explanation`)}</p>
        {lost.map((delivery) => (
          <DeliveryLine key={delivery.id} delivery={delivery} />
        ))}
      </TooltipContent>
    </Tooltip>
  );
}

/** The last ten runs, given newest first and drawn with the newest on the right. */
export function RunMarks({ runs }: { runs: RunMark[] }): ReactNode {
  const t = useTranslations("runs");
  const count = (status: RunStatus): number => runs.filter((run) => run.status === status).length;
  const label = t("marks", { total: runs.length, succeeded: count("succeeded"), failed: count("failed") });
  return (
    <div role="img" aria-label={label} className="flex h-5 items-center">
      {SLOTS.map((slot) => {
        const run = runs[slot];
        return run ? <Mark key={run.id} run={run} /> : <span key={slot} className={cn(BAR, "mx-px h-3.5 bg-border")} />;
      })}
    </div>
  );
}
