"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CheckIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Command, CommandEmpty, CommandInput, CommandItem, CommandList } from "@/components/ui/command";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { OWN_TASKS } from "@/features/tasks/options";
import { useSearch } from "@/lib/hooks/use-search";
import { useTRPC } from "@/lib/trpc";
import { cn } from "@/lib/utils";

export type OwnerOption = { id?: string; name: string; email?: string };

type OwnerOptionsProps = { value?: string; onChoose: (owner: OwnerOption) => void };

export function OwnerOptions({ value, onChoose }: OwnerOptionsProps): ReactNode {
  const t = useTranslations("tasks.filters");
  const trpc = useTRPC();
  const { userId: viewerId } = useWorkspace();
  const search = useSearch();
  const { data } = useQuery(
    trpc.team.members.queryOptions({ search: search.term }, { placeholderData: keepPreviousData }),
  );
  const people = data?.items.map(({ userId, name, email }) => ({ id: userId, name, email })) ?? [];
  const options: OwnerOption[] = search.term
    ? people
    : [{ name: t("anyone") }, { id: OWN_TASKS, name: t("mine") }, ...people.filter(({ id }) => id !== viewerId)];

  return (
    <Command label={t("findPerson")} shouldFilter={false}>
      <CommandInput autoFocus placeholder={t("findPerson")} onValueChange={search.setText} />
      <CommandList>
        <CommandEmpty>{t("nobody")}</CommandEmpty>
        {options.map((option) => (
          <CommandItem key={option.id ?? "anyone"} value={option.id ?? "anyone"} onSelect={() => onChoose(option)}>
            <span className="flex-1 truncate">{option.name}</span>
            <span className="max-w-32 truncate text-muted-foreground text-xs">{option.email}</span>
            <CheckIcon className={cn(option.id !== value && "invisible")} />
          </CommandItem>
        ))}
      </CommandList>
    </Command>
  );
}
