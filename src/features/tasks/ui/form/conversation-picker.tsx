"use client";

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { PlusIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { AriaAttributes, ReactNode } from "react";
import { useDateTime } from "@/components/time";
import { Combobox } from "@/components/ui/combobox";
import { ConversationTitle } from "@/features/tasks/ui/conversation-title";
import { useSearch } from "@/lib/hooks/use-search";
import { useTRPC } from "@/lib/trpc";

type ConversationPickerProps = AriaAttributes & { value: string | null; onChange: (id: string) => void };

/** Chooses one of the viewer's own conversations, or starts one named by what was typed. */
export function ConversationPicker({ value, onChange, ...aria }: ConversationPickerProps): ReactNode {
  const t = useTranslations("conversations");
  const trpc = useTRPC();
  const dateTime = useDateTime();
  const search = useSearch();
  const create = useMutation(trpc.conversations.create.mutationOptions({ onSuccess: ({ id }) => onChange(id) }));
  const { data } = useQuery(
    trpc.conversations.list.queryOptions({ search: search.term, mine: true }, { placeholderData: keepPreviousData }),
  );
  const own = data?.items ?? [];
  const title = search.text.trim();

  const createLabel = (
    <>
      <PlusIcon />
      <span className="truncate">{title ? t("picker.create", { title }) : t("new")}</span>
    </>
  );
  return (
    <Combobox
      {...aria}
      aria-label={t("picker.label")}
      value={value}
      onValueChange={onChange}
      options={own.map((item) => ({
        value: item.id,
        label: item.title ?? t("untitled"),
        hint: dateTime(item.lastMessageAt),
      }))}
      placeholder={t("picker.placeholder")}
      searchPlaceholder={t("picker.search")}
      emptyText={t("noMatch", { search: title })}
      onSearchChange={search.setText}
      action={{ label: createLabel, onSelect: () => create.mutate({ title: title || null }) }}
    >
      {value && <ConversationTitle id={value} />}
    </Combobox>
  );
}
