"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Combobox } from "@/components/ui/combobox";
import { useSearch } from "@/lib/hooks/use-search";
import { useTRPC } from "@/lib/trpc";

export type Person = { id: string; name: string };

type MemberPickerProps = {
  label: string;
  placeholder: string;
  value: Person | null;
  onChange: (person: Person) => void;
  exceptId?: string;
  className?: string;
};

export function MemberPicker({
  label,
  placeholder,
  value,
  onChange,
  exceptId,
  className,
}: MemberPickerProps): ReactNode {
  const t = useTranslations("team.members");
  const trpc = useTRPC();
  const search = useSearch();
  const { data } = useQuery(
    trpc.team.members.queryOptions({ search: search.term }, { placeholderData: keepPreviousData }),
  );
  const members = data?.items.filter(({ userId }) => userId !== exceptId) ?? [];

  function choose(id: string): void {
    const member = members.find(({ userId }) => userId === id);
    if (member) onChange({ id, name: member.name });
  }

  return (
    <Combobox
      aria-label={label}
      className={className}
      value={value?.id ?? null}
      onValueChange={choose}
      options={members.map(({ userId, name, email }) => ({ value: userId, label: name, hint: email }))}
      placeholder={placeholder}
      searchPlaceholder={t("search")}
      emptyText={t("noMatch")}
      onSearchChange={search.setText}
    >
      {value?.name}
    </Combobox>
  );
}
