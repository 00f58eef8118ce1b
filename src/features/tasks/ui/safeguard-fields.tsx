"use client";

import { useFormatter, useTranslations } from "next-intl";
import { type ReactNode, useId } from "react";
import { Field } from "@/components/form/field";
import { Checkbox } from "@/components/ui/checkbox";
import { Input } from "@/components/ui/input";
import { Label } from "@/components/ui/label";
import { Select, SelectContent, SelectItem, SelectTrigger, SelectValue } from "@/components/ui/select";
import { PRECHECK_CONDITIONS, type Precheck } from "@/features/runs/run-rules";
import { FoldedFields } from "@/features/tasks/ui/folded-fields";
import { errorAt, type TaskFormState } from "@/features/tasks/ui/use-task-form";
import { BudgetFields } from "@/features/usage/ui/budget-fields";

type Props = { state: TaskFormState };

export const SAFEGUARD_FIELDS = ["quiet", "precheck", "success", "budget", "maxRunTokens"] as const;

function QuietField({ state }: Props): ReactNode {
  const t = useTranslations("tasks.safeguards.quiet");
  const id = useId();
  return (
    <div className="flex gap-2">
      <Checkbox
        id={id}
        aria-describedby={`${id}-hint`}
        className="mt-0.5"
        checked={state.form.quiet}
        onCheckedChange={(checked) => state.change({ quiet: checked === true })}
      />
      <div className="space-y-1">
        <Label htmlFor={id}>{t("label")}</Label>
        <p id={`${id}-hint`} className="text-muted-foreground text-xs">
          {t("hint")}
        </p>
      </div>
    </div>
  );
}

function PrecheckField({ state }: Props): ReactNode {
  const t = useTranslations("tasks.safeguards.precheck");
  const { precheck } = state.form;
  const change = (part: Partial<Precheck>): void => state.change({ precheck: { ...precheck, ...part } });
  return (
    <Field label={t("label")} hint={t("hint")} error={errorAt(state, "precheck")}>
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

function SuccessFields({ state }: Props): ReactNode {
  const t = useTranslations("tasks.safeguards.success");
  const { success } = state.form;
  return (
    <div className="grid gap-x-3 gap-y-4 sm:grid-cols-3">
      {(["sentence", "tools"] as const).map((part) => (
        <Field
          key={part}
          className={part === "sentence" ? "sm:col-span-2" : undefined}
          label={t(`${part}.label`)}
          hint={t(`${part}.hint`)}
          error={state.problem?.field?.startsWith(`success.${part}`) ? state.problem.message : undefined}
        >
          {(control) => (
            <Input
              {...control}
              autoComplete="off"
              placeholder={t(`${part}.placeholder`)}
              value={success[part]}
              onChange={(event) => state.change({ success: { ...success, [part]: event.target.value } })}
            />
          )}
        </Field>
      ))}
    </div>
  );
}

/** What lets an agent's task be left alone. */
export function SafeguardFields({ state }: Props): ReactNode {
  const t = useTranslations("tasks");
  const format = useFormatter();
  const { quiet, precheck, success, budget, maxRunTokens } = state.form;
  const inUse = { quiet, precheck: precheck.url, success: success.sentence || success.tools, budget, maxRunTokens };
  const names = SAFEGUARD_FIELDS.filter((field) => inUse[field]).map((field) => t(`names.${field}`));

  return (
    <FoldedFields
      title={t("safeguards.title")}
      summary={names.length > 0 ? format.list(names, { type: "unit", style: "short" }) : t("safeguards.offer")}
      hasError={SAFEGUARD_FIELDS.some((field) => errorAt(state, field))}
    >
      <QuietField state={state} />
      <PrecheckField state={state} />
      <SuccessFields state={state} />
      <BudgetFields
        value={budget}
        onChange={(next) => state.change({ budget: next })}
        error={errorAt(state, "budget")}
      />
      <Field
        label={t("safeguards.runCap.label")}
        hint={t("safeguards.runCap.hint")}
        error={errorAt(state, "maxRunTokens")}
      >
        {(control) => (
          <Input
            {...control}
            autoComplete="off"
            placeholder={t("safeguards.runCap.placeholder")}
            className="sm:w-[calc((100%-1.5rem)/3)]"
            value={maxRunTokens}
            onChange={(event) => state.change({ maxRunTokens: event.target.value })}
          />
        )}
      </Field>
    </FoldedFields>
  );
}
