"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Field } from "@/components/form/field";
import { Input } from "@/components/ui/input";
import { Select, SelectContent, SelectItem, SelectTrigger, SelectValue } from "@/components/ui/select";
import { PRECHECK_CONDITIONS, type Precheck } from "@/features/runs/run-rules";
import { isAt, useField } from "@/features/tasks/ui/form/use-draft-form";
import type { TaskForm } from "@/features/tasks/ui/form/values";

export function PrecheckField(): ReactNode {
  const t = useTranslations("tasks.settings.precheck");
  const { value: precheck, onChange, problem } = useField<TaskForm["precheck"]>("precheck");
  const change = (part: Partial<Precheck>): void => onChange({ ...precheck, ...part });
  return (
    <Field label={t("label")} hint={t("hint")} error={problem?.message}>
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
          <Select value={precheck.runWhen} onValueChange={(runWhen: Precheck["runWhen"]) => change({ runWhen })}>
            <SelectTrigger aria-label={t("runWhen")} className="w-full">
              <SelectValue />
            </SelectTrigger>
            <SelectContent>
              {PRECHECK_CONDITIONS.map((condition) => (
                <SelectItem key={condition} value={condition}>
                  {t(condition)}
                </SelectItem>
              ))}
            </SelectContent>
          </Select>
        </div>
      )}
    </Field>
  );
}

export function SuccessFields(): ReactNode {
  const t = useTranslations("tasks.settings.success");
  const { value: success, onChange, problem } = useField<TaskForm["success"]>("success");
  return (
    <div className="grid gap-x-3 gap-y-4 sm:grid-cols-3">
      {(["sentence", "tools"] as const).map((part) => (
        <Field
          key={part}
          className={part === "sentence" ? "sm:col-span-2" : undefined}
          label={t(`${part}.label`)}
          hint={t(`${part}.hint`)}
          error={isAt(problem, [`success.${part}`]) ? problem?.message : undefined}
        >
          {(control) => (
            <Input
              {...control}
              autoComplete="off"
              placeholder={t(`${part}.placeholder`)}
              value={success[part]}
              onChange={(event) => onChange({ ...success, [part]: event.target.value })}
            />
          )}
        </Field>
      ))}
    </div>
  );
}
