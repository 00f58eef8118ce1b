"use client";

import { CheckIcon, CircleCheckIcon, CircleOffIcon, CirclePlusIcon, CircleXIcon } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { TaskSchedule } from "@/features/tasks/ui/task-parts";
import { cn } from "@/lib/utils";
import type { ImportItem, ImportReport, Outcome } from "../schema";

const LOOKS = {
  toAdd: { Icon: CirclePlusIcon, colour: "text-primary" },
  added: { Icon: CircleCheckIcon, colour: "text-success" },
  present: { Icon: CheckIcon, colour: "text-muted-foreground" },
  ended: { Icon: CircleOffIcon, colour: "text-muted-foreground" },
  refused: { Icon: CircleXIcon, colour: "text-destructive" },
};
type Look = keyof typeof LOOKS;

const FIRST_ROWS = 50;

function lookOf(outcome: Outcome, dryRun: boolean): Look {
  return outcome === "added" && dryRun ? "toAdd" : outcome;
}

function OutcomeBadge({ look, count }: { look: Look; count?: number }): ReactNode {
  const t = useTranslations("import.outcomes");
  const { Icon, colour } = LOOKS[look];
  return (
    <Badge>
      <Icon className={colour} />
      {t(look)}
      {count !== undefined && <span className="text-foreground tabular-nums">{count}</span>}
    </Badge>
  );
}

function ItemRow({ item, dryRun }: { item: ImportItem; dryRun: boolean }): ReactNode {
  const t = useTranslations("import");
  const { pathTo } = useWorkspace();
  const { kind, name, taskId, schedule, enabled, field, reason, notes } = item;
  return (
    <li className="wrap-anywhere space-y-1 px-3 py-2.5">
      <div className="flex items-start gap-3">
        <div className="min-w-0 flex-1">
          {kind === "job" && taskId ? (
            <Link href={`${pathTo("tasks")}/${taskId}`} prefetch={false} className="font-medium hover:underline">
              {name}
            </Link>
          ) : (
            <span className="font-medium">{name}</span>
          )}
          {schedule && (
            <p className="text-muted-foreground text-xs">
              <TaskSchedule schedule={schedule} />
              {!dryRun && enabled === false && ` · ${t("paused")}`}
            </p>
          )}
        </div>
        <OutcomeBadge look={lookOf(item.outcome, dryRun)} />
      </div>
      {reason && (
        <p className="text-destructive text-xs">
          {field && <code className="mr-1.5 font-mono">{field}</code>}
          {reason}
        </p>
      )}
      {notes.map((note) => (
        <p key={note} className="text-warning text-xs">
          {note}
        </p>
      ))}
    </li>
  );
}

function LeftBehind({ lines, className }: { lines: string[]; className?: string }): ReactNode {
  const t = useTranslations("import");
  if (lines.length === 0) return null;
  return (
    <div className={cn("wrap-anywhere bg-accent/50 px-3 py-2.5 text-xs", className)}>
      <p className="mb-1 font-medium">{t("leftBehind")}</p>
      <ul className="list-disc space-y-0.5 pl-4 text-muted-foreground">
        {lines.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </div>
  );
}

function AgentSection({ agent, dryRun }: { agent: ImportReport["agents"][number]; dryRun: boolean }): ReactNode {
  const t = useTranslations("import");
  const [showsAll, setShowsAll] = useState(false);
  // However long the list, whatever needs a look is on show.
  const rows = [...agent.items.entries()].filter(
    ([place, { reason, notes }]) => showsAll || place < FIRST_ROWS || reason || notes.length > 0,
  );
  if (agent.items.length + agent.leftBehind.length === 0) return null;
  return (
    <section className="space-y-2">
      <h3 className="wrap-anywhere font-medium text-muted-foreground text-xs">{t("agent", { name: agent.name })}</h3>
      <div className="divide-y overflow-hidden rounded-lg border">
        {rows.length > 0 && (
          <ul className="divide-y">
            {rows.map(([place, item]) => (
              <ItemRow key={place} item={item} dryRun={dryRun} />
            ))}
          </ul>
        )}
        {rows.length < agent.items.length && (
          <div className="p-1.5">
            <Button variant="ghost" size="sm" onClick={() => setShowsAll(true)}>
              {t("showAll", { count: agent.items.length })}
            </Button>
          </div>
        )}
        <LeftBehind lines={agent.leftBehind} />
      </div>
    </section>
  );
}

export function ReportView({ report }: { report: ImportReport }): ReactNode {
  const { agents, dryRun, leftBehind } = report;
  const looks = agents.flatMap(({ items }) => items.map(({ outcome }) => lookOf(outcome, dryRun)));
  return (
    <div className="space-y-4">
      <div role="status" className="flex flex-wrap gap-1.5">
        {(Object.keys(LOOKS) as Look[])
          .filter((look) => looks.includes(look))
          .map((look) => (
            <OutcomeBadge key={look} look={look} count={looks.filter((other) => other === look).length} />
          ))}
      </div>
      {agents.map((agent) => (
        <AgentSection key={agent.name} agent={agent} dryRun={dryRun} />
      ))}
      <LeftBehind lines={leftBehind} className="rounded-lg border" />
    </div>
  );
}
