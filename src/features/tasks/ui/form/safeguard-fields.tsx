"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Field } from "@/components/form/field";
import { OptionSelect } from "@/components/form/option-select";
import { TextField } from "@/components/form/text-field";
import { isAt, useField } from "@/components/form/use-edit-form";
import { Input } from "@/components/ui/input";
import { PRECHECK_CONDITIONS, type Precheck } from "@/features/runs/run-rules";
import type { TaskFormState } from "@/features/tasks/ui/form/use-task-form";
import type { TaskForm } from "@/features/tasks/ui/form/values";

export function PrecheckField(): ReactNode {
  const t = useTranslations("tasks.settings.precheck");
  const { value: precheck, onChange, error } = useField<TaskForm["precheck"]>("precheck");
  const change = (part: Partial<Precheck>): void => onChange({ ...precheck, ...part });
  return (
    <Field label={t("label")} hint={t("hint")} error={error}>
      {(control) => (
        <div className="grid gap-3 sm:grid-cols-3">
          <Input
            {...control}
            className="sm:col-span-2"
            inputMode="url"
            autoComplete="off"
            placeholder="https://example.com/changelog"
            value={precheck.url}
            onChange={(event) => change({ url: event.target.value })}
          />
          <OptionSelect
            aria-label={t("runWhen")}
            className="w-full"
            options={PRECHECK_CONDITIONS.map((id) => ({ id, name: t(id) }))}
            value={precheck.runWhen}
            onChange={(runWhen) => change({ runWhen })}
          />
        </div>
      )}
    </Field>
  );
}

export function SuccessFields({ state: { problem } }: { state: TaskFormState }): ReactNode {
  const t = useTranslations("tasks.settings.success");
  const { value: success, onChange } = useField<TaskForm["success"]>("success");
  return (
    <div className="grid gap-x-3 gap-y-4 sm:grid-cols-3">
      {(["sentence", "tools"] as const).map((part) => (
        <TextField
          key={part}
          className={part === "sentence" ? "sm:col-span-2" : undefined}
          label={t(`${part}.label`)}
          hint={t(`${part}.hint`)}
          error={isAt(problem, [`success.${part}`]) ? problem?.message : undefined}
          placeholder={t(`${part}.placeholder`)}
          value={success[part]}
          onChange={(text) => onChange({ ...success, [part]: text })}
        />
      ))}
    </div>
  );
}
