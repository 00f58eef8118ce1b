"use client";

import { CircleCheckIcon, CircleDotIcon, CircleIcon, CircleMinusIcon, CircleSlashIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { Brief, PlanState, SubtaskView } from "@/features/plans/schema";
import { cn } from "@/lib/utils";

// Shared, because approvals and runs show plans too, and rank below them.

const LOOKS = {
  todo: { Icon: CircleIcon, colour: "text-muted-foreground" },
  in_progress: { Icon: CircleDotIcon, colour: "text-primary" },
  done: { Icon: CircleCheckIcon, colour: "text-success" },
  abandoned: { Icon: CircleSlashIcon, colour: "text-muted-foreground" },
};

export function PlanStateIcon({ state, className }: { state: PlanState; className?: string }): ReactNode {
  const t = useTranslations("plans.states");
  const { Icon, colour } = LOOKS[state];
  return <Icon role="img" aria-label={t(state)} className={cn("size-4 shrink-0", colour, className)} />;
}

/** A text, after what it replaced if that was different. */
export function Revised({ text, was }: { text: string; was?: string }): ReactNode {
  if (was === undefined || was === text) return text;
  return (
    <>
      {was && <del className="mr-1.5 font-normal text-muted-foreground">{was}</del>}
      <ins className="rounded-sm bg-success/10 text-foreground no-underline">{text}</ins>
    </>
  );
}

type Shown = Brief & Partial<SubtaskView>;

function Item({ subtask, number }: { subtask: Shown; number: number }): ReactNode {
  const t = useTranslations("plans");
  const { name, description, expectedOutcome, outcome, state = "todo", change, was } = subtask;
  const expected = (text?: string): string | undefined => text && t("expected", { text });
  return (
    <li className="flex gap-2.5">
      <PlanStateIcon state={state} className="mt-0.5" />
      <div className="wrap-anywhere min-w-0 flex-1 space-y-0.5">
        <p className={cn("font-medium", state === "abandoned" && "text-muted-foreground line-through")}>
          <span className="mr-1 text-muted-foreground tabular-nums">{number}.</span>
          <Revised text={name} was={was?.name} />
          {change && <Badge className="ml-2 align-top">{t(`changes.${change}`)}</Badge>}
        </p>
        <p className="whitespace-pre-line text-muted-foreground empty:hidden">
          <Revised text={description} was={was?.description} />
        </p>
        <p className={cn("whitespace-pre-line text-xs empty:hidden", !outcome && "text-muted-foreground")}>
          {outcome || <Revised text={expected(expectedOutcome) ?? ""} was={expected(was?.expectedOutcome)} />}
        </p>
      </div>
    </li>
  );
}

/** `removed` are those that a revision dropped. */
export function SubtaskList({ subtasks, removed = [] }: { subtasks: Shown[]; removed?: Shown[] }): ReactNode {
  const t = useTranslations("plans");
  return (
    <ol aria-label={t("subtasks")} className="space-y-3 text-sm">
      {subtasks.map((subtask, place) => (
        <Item key={subtask.key ?? place} subtask={subtask} number={place + 1} />
      ))}
      {removed.map(({ key, name }) => (
        <li key={key} className="flex gap-2.5 text-muted-foreground">
          <CircleMinusIcon className="mt-0.5 size-4 shrink-0" />
          <p className="wrap-anywhere min-w-0">
            <del>{name}</del>
            <Badge className="ml-2 align-top">{t("changes.removed")}</Badge>
          </p>
        </li>
      ))}
    </ol>
  );
}
