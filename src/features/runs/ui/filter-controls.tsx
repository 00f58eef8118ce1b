"use client";

import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { ChevronsUpDownIcon, XIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef } from "react";
import { RadioMenu } from "@/components/menus/radio-menu";
import { Button } from "@/components/ui/button";
import { Combobox } from "@/components/ui/combobox";
import { useSearch } from "@/lib/hooks/use-search";
import { useShortcut } from "@/lib/hooks/use-shortcut";
import { matchesSearch } from "@/lib/searchable";
import { errorCode, useTRPC } from "@/lib/trpc";
import { cn } from "@/lib/utils";

const ANY = "any";

export function filterClasses(isSet: boolean): string {
  return cn(
    "field-frame flex h-7 max-w-60 items-center gap-1.5 whitespace-nowrap px-2 text-sm hover:bg-accent",
    isSet ? "border-primary/40 bg-primary/8" : "text-muted-foreground",
  );
}

/** `onClear` is given while any filter is set. */
export function FilterBar({ onClear, children }: { onClear?: () => void; children: ReactNode }): ReactNode {
  const t = useTranslations("runs.filters");
  return (
    <search aria-label={t("label")} className="flex shrink-0 flex-wrap items-center gap-1.5 border-b px-4 py-2">
      {children}
      {onClear && (
        <Button variant="ghost" size="sm" className="px-2" onClick={onClear}>
          <XIcon />
          <span className="@max-2xl:sr-only">{t("clear")}</span>
        </Button>
      )}
    </search>
  );
}

type FilterProps<Value> = { value: Value | undefined; onChange: (value: Value | undefined) => void };
type ChoiceFilterProps<Value> = FilterProps<Value> & {
  anyLabel: string;
  options: readonly Value[];
  labelOf: (option: Value) => ReactNode;
};

export function ChoiceFilter<Value extends string>(props: ChoiceFilterProps<Value>): ReactNode {
  const { value, anyLabel, labelOf } = props;
  return (
    <RadioMenu {...props} modal none={anyLabel}>
      <button type="button" className={filterClasses(value !== undefined)}>
        {value ? labelOf(value) : anyLabel}
        <ChevronsUpDownIcon className="size-3.5 shrink-0 text-muted-foreground" />
      </button>
    </RadioMenu>
  );
}

/** `/` opens it. */
export function TaskFilter({ value, onChange }: FilterProps<string>): ReactNode {
  const t = useTranslations("runs.filters");
  const trpc = useTRPC();
  const search = useSearch();
  const trigger = useRef<HTMLButtonElement>(null);
  useShortcut("/", () => trigger.current?.click());
  const found = useQuery(
    trpc.tasks.list.queryOptions({ search: search.term, limit: 20 }, { placeholderData: keepPreviousData }),
  );
  const chosen = useQuery(trpc.tasks.get.queryOptions(value ? { id: value } : skipToken));

  const typed = search.text.trim().toLowerCase();
  const pending = search.text.trim() !== search.term || found.isPlaceholderData;
  const tasks = (found.data?.items ?? [])
    // Enter must not choose from the answer to an earlier search.
    .filter(({ name }) => !pending || matchesSearch(name, typed))
    .map(({ id, name }) => ({ value: id, label: name }));
  const chosenName = errorCode(chosen.error) === "NOT_FOUND" ? t("deletedTask") : (chosen.data?.name ?? t("task"));
  return (
    <Combobox
      ref={trigger}
      aria-label={t("task")}
      aria-keyshortcuts="/"
      className={filterClasses(value !== undefined)}
      value={value ?? ANY}
      onValueChange={(id) => onChange(id === ANY ? undefined : id)}
      options={typed ? tasks : [{ value: ANY, label: t("anyTask") }, ...tasks]}
      searchPlaceholder={t("findTask")}
      emptyText={t("noTask")}
      onSearchChange={search.setText}
    >
      {value ? chosenName : t("anyTask")}
    </Combobox>
  );
}
