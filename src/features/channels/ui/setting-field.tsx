"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Field } from "@/components/form/field";
import { OptionSelect } from "@/components/form/option-select";
import { Input } from "@/components/ui/input";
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
  const isKept = isStored && value === "";
  const aside = isKept ? (
    <button
      type="button"
      className="text-muted-foreground text-xs underline underline-offset-2 hover:text-foreground"
      onClick={() => onChange(null)}
    >
      {t("removeSecret")}
    </button>
  ) : (
    <span className="text-muted-foreground text-xs">{t("optional")}</span>
  );
  return (
    <Field
      label={label}
      hint={hint}
      error={error}
      aside={optional && type !== "choice" && aside}
      className="col-span-2"
    >
      {(control) =>
        type === "choice" ? (
          <OptionSelect
            {...control}
            className="w-full"
            value={value ?? ""}
            options={options.map((id) => ({ id, name: optionNames?.[id] ?? id }))}
            onChange={onChange}
          />
        ) : (
          <Input
            {...control}
            type={type === "secret" ? "password" : "text"}
            // Keeps a browser from filling in the user's own password.
            autoComplete={type === "secret" ? "new-password" : "off"}
            autoCapitalize="off"
            spellCheck={false}
            placeholder={isKept && !error ? t("stored") : placeholder}
            value={value ?? ""}
            onChange={({ target }) => onChange(target.value)}
          />
        )
      }
    </Field>
  );
}
