"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Revised, SubtaskList } from "@/components/subtask-list";
import { Badge } from "@/components/ui/badge";
import { closedCount } from "@/features/plans/plan";
import type { CurrentPlan, PlanView } from "@/features/plans/schema";
import { cn } from "@/lib/utils";

export type CurrentProps = { plan: PlanView; run: CurrentPlan["run"] };

export function PlanHeading({ plan: { name, was, approved, state }, run }: CurrentProps): ReactNode {
  const t = useTranslations("plans");
  const status = run || state === "done" ? t(`states.${state}`) : t("paused");
  return (
    <div className="flex items-start justify-between gap-3">
      <h3 className="wrap-anywhere min-w-0 font-semibold text-sm">
        <Revised text={name} was={was?.name} />
      </h3>
      <Badge>
        {(!approved || run) && <span className={cn("size-1.5 rounded-full", approved ? "bg-primary" : "bg-warning")} />}
        {approved ? status : t("awaiting")}
      </Badge>
    </div>
  );
}

export function PlanProgress({ plan: { subtasks, progress } }: { plan: PlanView }): ReactNode {
  const t = useTranslations("plans");
  const counts = { closed: closedCount(subtasks), total: subtasks.length };
  return (
    <div className="flex items-center gap-2.5">
      <div
        role="progressbar"
        aria-label={t("progress", counts)}
        aria-valuenow={counts.closed}
        aria-valuemax={counts.total}
        className="h-1.5 flex-1 overflow-hidden rounded-full bg-border"
      >
        <div className="h-full rounded-full bg-primary transition-[width]" style={{ width: `${progress * 100}%` }} />
      </div>
      <span className="text-muted-foreground text-xs tabular-nums">
        {counts.closed}/{counts.total}
      </span>
    </div>
  );
}

/** `children` go between what it is for and its subtasks. */
export function PlanBody({ plan, children }: { plan: PlanView; children?: ReactNode }): ReactNode {
  const t = useTranslations("plans");
  const { description, expectedOutcome, outcome, was } = plan;
  const expected = (text?: string): string | undefined => text && t("expected", { text });
  return (
    <>
      <div className="wrap-anywhere space-y-0.5 whitespace-pre-line text-muted-foreground">
        <p>
          <Revised text={description} was={was?.description} />
        </p>
        <p className={cn("text-xs", outcome && "text-foreground")}>
          {outcome || <Revised text={expected(expectedOutcome) ?? ""} was={expected(was?.expectedOutcome)} />}
        </p>
      </div>
      {children}
      <SubtaskList subtasks={plan.subtasks} removed={plan.removed} />
    </>
  );
}
