"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { SelectField } from "@/components/form/option-select";
import { FieldAction, TextField } from "@/components/form/text-field";
import type { Guide, Field as Setting } from "@/lib/channel-setup";

type SettingFieldProps = {
  setting: Setting;
  guide: Guide;
  /** Null for a stored secret that is to be removed. */
  value: string | null;
  isStored: boolean;
  error?: string;
  onChange: (value: string | null) => void;
};

/** One of an adapter's settings. */
export function SettingField({ setting, guide, value, isStored, error, onChange }: SettingFieldProps): ReactNode {
  const t = useTranslations("channels");
  const { name, type, optional, options = [], placeholder } = setting;
  const { label = name, hint, options: optionNames } = guide.fields[name] ?? {};
  const field = { label, hint, error, value: value ?? "", onChange, className: "col-span-2" };
  if (type === "choice")
    return <SelectField {...field} options={options.map((id) => ({ id, name: optionNames?.[id] ?? id }))} />;

  const isKept = isStored && value === "";
  const aside = isKept ? (
    <FieldAction onClick={() => onChange(null)}>{t("removeSecret")}</FieldAction>
  ) : (
    <span className="text-muted-foreground text-xs">{t("optional")}</span>
  );
  return (
    <TextField
      {...field}
      verbatim
      type={type === "secret" ? "password" : "text"}
      aside={optional && aside}
      placeholder={isKept && !error ? t("stored") : placeholder}
    />
  );
}
