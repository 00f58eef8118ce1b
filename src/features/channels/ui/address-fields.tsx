"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Field } from "@/components/form/field";
import { Combobox, type ComboboxOption } from "@/components/ui/combobox";
import type { ChannelView } from "@/features/channels/schema";
import { useRecipients } from "@/features/channels/ui/use-channels";
import type { Destination } from "@/lib/destination";
import { matchesSearch } from "@/lib/searchable";

export type Address = Omit<Destination, "channelId">;

type AddressFieldsProps = { channel: ChannelView; value: Address; onChange: (value: Address) => void; error?: string };

/** A message goes to a chat or to a user, so choosing one clears the other. */
export function AddressFields({ channel, value, onChange, error }: AddressFieldsProps): ReactNode {
  const t = useTranslations("channels.sendTo");
  const { users, chats } = useRecipients(channel);
  return (
    <div className="grid grid-cols-2 gap-x-3 gap-y-2">
      <IdField
        label={t("chat")}
        error={error}
        seen={chats.map(({ id, name, isGroup }) => ({ value: id, label: name, hint: t(isGroup ? "group" : "direct") }))}
        value={value.chatId}
        onChange={(chatId) => onChange({ chatId })}
      />
      <IdField
        label={t("user")}
        seen={users.map(({ id, name }) => ({ value: id, label: name }))}
        value={value.userId}
        onChange={(userId) => onChange({ userId })}
      />
    </div>
  );
}

type IdFieldProps = {
  label: string;
  error?: string;
  seen: ComboboxOption[];
  value: string | undefined;
  onChange: (id: string) => void;
};

function IdField({ label, error, seen, value, onChange }: IdFieldProps): ReactNode {
  const t = useTranslations("channels.sendTo");
  const [search, setSearch] = useState("");
  const typed = search.normalize("NFKC").trim();
  const matches = (option: ComboboxOption): boolean => matchesSearch(`${option.label} ${option.value}`, typed);
  const isNew = typed !== "" && !seen.some((option) => option.value === typed);
  return (
    <Field label={label} error={error}>
      {(control) => (
        <Combobox
          {...control}
          options={seen.filter(matches)}
          value={value ?? null}
          onValueChange={onChange}
          onSearchChange={setSearch}
          placeholder={t("choose")}
          searchPlaceholder={t("search")}
          emptyText={t("noneSeen")}
          action={isNew ? { label: t("useId", { id: typed }), onSelect: () => onChange(typed) } : undefined}
        >
          {seen.find((option) => option.value === value)?.label || value}
        </Combobox>
      )}
    </Field>
  );
}
