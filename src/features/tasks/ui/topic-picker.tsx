"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Combobox } from "@/components/ui/combobox";
import { useSearch } from "@/lib/hooks/use-search";
import { useTRPC } from "@/lib/trpc";

const NO_TOPIC = "none";

export function TopicName({ id }: { id: string }): ReactNode {
  const t = useTranslations("conversations.topics");
  const trpc = useTRPC();
  const { data, error } = useQuery(trpc.topics.get.queryOptions({ id }));
  return data?.name ?? (error && t("gone.title"));
}

type TopicPickerProps = { id?: string; value: string | null; onChange: (id: string | null) => void; invalid?: boolean };

/** Chooses one of the viewer's open topics, or none. */
export function TopicPicker({ id, value, onChange, invalid }: TopicPickerProps): ReactNode {
  const t = useTranslations("conversations.topics");
  const trpc = useTRPC();
  const search = useSearch();
  const { data } = useQuery(
    trpc.topics.list.queryOptions({ search: search.term }, { placeholderData: keepPreviousData }),
  );
  const topics = (data?.items ?? [])
    .filter(({ isMember }) => isMember)
    .map(({ id, name, memberCount }) => ({
      value: id,
      label: name,
      hint: t("memberCount", { count: memberCount }),
    }));

  return (
    <Combobox
      id={id}
      aria-label={t("topic")}
      aria-invalid={invalid}
      value={value ?? NO_TOPIC}
      onValueChange={(chosen) => onChange(chosen === NO_TOPIC ? null : chosen)}
      options={search.term ? topics : [{ value: NO_TOPIC, label: t("picker.none") }, ...topics]}
      searchPlaceholder={t("search")}
      emptyText={t("noMatch", { search: search.term })}
      onSearchChange={search.setText}
    >
      {value ? <TopicName id={value} /> : t("picker.none")}
    </Combobox>
  );
}
