"use client";

import { ArrowUpDownIcon, ChevronDownIcon } from "lucide-react";
import dynamic from "next/dynamic";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button, type ButtonProps } from "@/components/ui/button";
import {
  DropdownMenu,
  DropdownMenuContent,
  DropdownMenuRadioGroup,
  DropdownMenuRadioItem,
  DropdownMenuTrigger,
} from "@/components/ui/dropdown-menu";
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

type ChoiceMenuProps<Option> = {
  options: readonly Option[];
  labelOf: (option: Option) => string;
  value: Option | undefined;
  onChange: (value: Option | undefined) => void;
  /** The label of a first row that chooses none of the options. */
  none?: string;
  children: ReactNode;
};

function ChoiceMenu<Option extends string>(props: ChoiceMenuProps<Option>): ReactNode {
  const { options, labelOf, value, onChange, none, children } = props;
  return (
    <DropdownMenu modal={false}>
      <DropdownMenuTrigger asChild>{children}</DropdownMenuTrigger>
      <DropdownMenuContent align={none ? "start" : "end"}>
        <DropdownMenuRadioGroup
          value={value ?? ""}
          onValueChange={(chosen) => onChange(options.find((option) => option === chosen))}
        >
          {none && <DropdownMenuRadioItem value="">{none}</DropdownMenuRadioItem>}
          {options.map((option) => (
            <DropdownMenuRadioItem key={option} value={option}>
              {labelOf(option)}
            </DropdownMenuRadioItem>
          ))}
        </DropdownMenuRadioGroup>
      </DropdownMenuContent>
    </DropdownMenu>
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
      <ChoiceMenu
        options={TASK_STATUSES}
        labelOf={(option) => t(`status.${option}`)}
        none={t("filters.any")}
        value={status}
        onChange={(chosen) => change({ status: chosen })}
      >
        <FilterButton filter={t("filters.status")} chosen={status && t(`status.${status}`)} />
      </ChoiceMenu>
      <ChoiceMenu
        options={TASK_TYPES}
        labelOf={(option) => t(`type.${option}`)}
        none={t("filters.any")}
        value={type}
        onChange={(chosen) => change({ type: chosen })}
      >
        <FilterButton filter={t("filters.type")} chosen={type && t(`type.${type}`)} />
      </ChoiceMenu>
      <OwnerFilter rows={rows} />
      <ChoiceMenu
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
      </ChoiceMenu>
    </>
  );
}
