"use client";

import { ArrowUpDownIcon, ChevronDownIcon } from "lucide-react";
import dynamic from "next/dynamic";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { RadioMenu } from "@/components/menus/radio-menu";
import { Button, type ButtonProps } from "@/components/ui/button";
import { Popover, PopoverContent, PopoverTrigger } from "@/components/ui/popover";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { OWN_TASKS, TASK_SORTS, TASK_STATUSES, TASK_TYPES } from "@/features/tasks/options";
import type { TaskView } from "@/features/tasks/schema";
import type { OwnerOption } from "@/features/tasks/ui/list/owner-options";
import { useTaskFilters } from "@/features/tasks/ui/list/use-task-filters";
import { cn } from "@/lib/utils";

const OwnerOptions = dynamic(async () => (await import("@/features/tasks/ui/list/owner-options")).OwnerOptions, {
  loading: () => <div className="h-24" />,
});

function FilterButton({
  filter,
  chosen,
  className,
  ...props
}: ButtonProps & { filter: string; chosen?: string }): ReactNode {
  const t = useTranslations("tasks.filters");
  return (
    <Button
      variant="ghost"
      size="sm"
      aria-label={chosen && t("chosen", { filter, value: chosen })}
      className={cn("gap-1 px-2", chosen && "bg-primary/10 text-foreground", className)}
      {...props}
    >
      <span className="truncate">{chosen ?? filter}</span>
      <ChevronDownIcon className="size-3" />
    </Button>
  );
}

function OwnerFilter({ rows }: { rows: TaskView[] }): ReactNode {
  const t = useTranslations("tasks.filters");
  const { userId } = useWorkspace();
  const { filters, change } = useTaskFilters();
  const [open, setOpen] = useState(false);
  const [picked, setPicked] = useState<OwnerOption>();
  const owner = filters.owner === userId ? OWN_TASKS : filters.owner;
  // Someone who has left is named only by their tasks.
  const named = [picked, ...rows.map((task) => task.owner)].find((person) => person?.id === owner);
  const name = owner === OWN_TASKS ? t("mine") : (named?.name ?? t("someone"));

  function choose(option: OwnerOption): void {
    setPicked(option);
    change({ owner: option.id });
    setOpen(false);
  }

  return (
    <Popover open={open} onOpenChange={setOpen}>
      <PopoverTrigger asChild>
        <FilterButton filter={t("owner")} chosen={owner && name} className="min-w-0 max-w-48 shrink" />
      </PopoverTrigger>
      <PopoverContent aria-label={t("owner")} className="p-0">
        <OwnerOptions value={owner} onChoose={choose} />
      </PopoverContent>
    </Popover>
  );
}

export function TaskFilterBar({ rows }: { rows: TaskView[] }): ReactNode {
  const t = useTranslations("tasks");
  const { filters, change } = useTaskFilters();
  const { status, type, sort = "newest" } = filters;
  return (
    <>
      <RadioMenu
        options={TASK_STATUSES}
        labelOf={(option) => t(`status.${option}`)}
        none={t("filters.any")}
        value={status}
        onChange={(chosen) => change({ status: chosen })}
      >
        <FilterButton filter={t("filters.status")} chosen={status && t(`status.${status}`)} />
      </RadioMenu>
      <RadioMenu
        options={TASK_TYPES}
        labelOf={(option) => t(`type.${option}`)}
        none={t("filters.any")}
        value={type}
        onChange={(chosen) => change({ type: chosen })}
      >
        <FilterButton filter={t("filters.type")} chosen={type && t(`type.${type}`)} />
      </RadioMenu>
      <OwnerFilter rows={rows} />
      <RadioMenu
        options={TASK_SORTS}
        labelOf={(option) => t(`sorts.${option}`)}
        value={sort}
        onChange={(chosen) => change({ sort: chosen === "newest" ? undefined : chosen })}
      >
        <Button
          variant="ghost"
          size="sm"
          className="ml-auto px-1.75"
          aria-label={t("filters.chosen", { filter: t("filters.sort"), value: t(`sorts.${sort}`) })}
        >
          <ArrowUpDownIcon />
          <span className="@max-md:hidden">{t(`sorts.${sort}`)}</span>
        </Button>
      </RadioMenu>
    </>
  );
}
