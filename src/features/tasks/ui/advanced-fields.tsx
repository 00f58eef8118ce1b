"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Field } from "@/components/form/field";
import { Input } from "@/components/ui/input";
import { FoldedFields } from "@/features/tasks/ui/folded-fields";
import { LIMIT_FIELDS, limitText, parseWhole } from "@/features/tasks/ui/task-form";
import { errorAt, type TaskFormState } from "@/features/tasks/ui/use-task-form";
import { useDuration } from "@/lib/hooks/use-duration";

export function AdvancedFields({ state }: { state: TaskFormState }): ReactNode {
  const t = useTranslations("tasks.advanced");
  const duration = useDuration();
  const hasError = LIMIT_FIELDS.some((field) => errorAt(state, field));

  return (
    <FoldedFields title={t("title")} hasError={hasError} className="sm:grid-cols-3">
      {LIMIT_FIELDS.map((field) => {
        const text = limitText(state.form, field);
        const seconds = field === "maxConcurrency" ? Number.NaN : parseWhole(text);
        const inWords = seconds >= 60 && (
          <span className="truncate text-muted-foreground text-xs">{duration(seconds)}</span>
        );
        return (
          <Field
            key={field}
            label={t(`${field}.label`)}
            hint={t(`${field}.hint`)}
            error={errorAt(state, field)}
            aside={inWords}
          >
            {(control) => (
              <Input
                {...control}
                inputMode="numeric"
                value={text}
                onChange={(event) => state.change({ [field]: event.target.value })}
              />
            )}
          </Field>
        );
      })}
    </FoldedFields>
  );
}
