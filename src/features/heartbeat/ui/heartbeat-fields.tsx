"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { FormProvider } from "react-hook-form";
import { Field } from "@/components/form/field";
import { OptionSelect } from "@/components/form/option-select";
import { Notice } from "@/components/notice";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { Switch } from "@/components/ui/switch";
import { Textarea } from "@/components/ui/textarea";
import { isBlankChecklist } from "@/features/heartbeat/checklist";
import { zoneLabel } from "@/features/schedules/ui/formats";
import { BudgetControl, CheckboxControl, TextControl } from "@/features/tasks/ui/form/controls";
import { isAt, useField } from "@/features/tasks/ui/form/use-draft-form";
import { HEARTBEAT_TARGETS } from "../options";
import type { HeartbeatView } from "../schema";
import type { HeartbeatForm } from "./use-heartbeat-form";

const SHOW_PROBLEMS = ["checklist", "every", "activeHours", "budget", "timeoutSeconds"];
const WAKING_HOURS = { start: "08:00", end: "22:00" };

function Checklist(): ReactNode {
  const t = useTranslations("heartbeat");
  const { value: checklist, onChange, problem } = useField<string>("checklist");
  const insertSample = (): void => onChange([checklist.trimEnd(), t("sample")].filter(Boolean).join("\n\n"));
  return (
    <Field
      label={t("checklist")}
      hint={t(isBlankChecklist(checklist) ? "checklistBlank" : "checklistHint")}
      error={problem?.message}
      aside={
        !checklist.includes(t("sample")) && (
          <Button type="button" variant="link" size="sm" className="h-auto p-0 disabled:hidden" onClick={insertSample}>
            {t("insertSample")}
          </Button>
        )
      }
    >
      {(control) => (
        <Textarea
          {...control}
          className="max-h-[50vh] min-h-44"
          placeholder={t("checklistPlaceholder")}
          value={checklist}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Field>
  );
}

function ActiveHours({ zone }: { zone: string }): ReactNode {
  const t = useTranslations();
  const { value: hours, onChange, problem } = useField<HeartbeatView["activeHours"]>("activeHours");
  return (
    <Field
      label={t("schedules.labels.hasActiveHours")}
      hint={hours ? t("heartbeat.inZone", { zone: zoneLabel(zone) }) : t("heartbeat.allDay")}
      error={problem?.message}
    >
      {({ id, ...described }) => {
        const time = (end: "start" | "end"): ReactNode =>
          hours && (
            <Input
              {...described}
              inputMode="numeric"
              autoComplete="off"
              aria-label={t(`schedules.labels.${end === "start" ? "activeStart" : "activeEnd"}`)}
              className="w-18 text-center tabular-nums"
              value={hours[end]}
              onChange={({ target }) => onChange({ ...hours, [end]: target.value })}
            />
          );
        return (
          <div className="flex h-8 items-center gap-2">
            <Switch
              id={id}
              className="mr-1"
              checked={hours !== null}
              onCheckedChange={(isOn) => onChange(isOn ? WAKING_HOURS : null)}
            />
            {time("start")}
            {hours && "–"}
            {time("end")}
          </div>
        );
      }}
    </Field>
  );
}

function Target(): ReactNode {
  const t = useTranslations("heartbeat");
  const { value: target, onChange } = useField<HeartbeatView["target"]>("target");
  return (
    <div className="space-y-2">
      <Field label={t("target")} hint={t(`targets.${target}.hint`)}>
        {(control) => (
          <OptionSelect
            {...control}
            className="w-full"
            options={HEARTBEAT_TARGETS.map((id) => ({ id, name: t(`targets.${id}.label`) }))}
            value={target}
            onChange={(chosen) => onChange(chosen as typeof target)}
          />
        )}
      </Field>
      {target === "last" && <CheckboxControl name="allowGroupChats" label={t("allowGroupChats")} />}
    </div>
  );
}

export function HeartbeatFields({ state, zone }: { state: HeartbeatForm; zone: string }): ReactNode {
  const t = useTranslations("heartbeat");
  const { form, problem } = state;
  return (
    <FormProvider {...form}>
      <Checklist />
      <div className="grid gap-x-6 gap-y-5 sm:grid-cols-2">
        <TextControl name="every" label={t("every")} hint={t("everyHint")} autoCapitalize="none" spellCheck={false} />
        <ActiveHours zone={zone} />
        <Target />
        <TextControl name="timeoutSeconds" label={t("timeout")} hint={t("timeoutHint")} inputMode="numeric" />
      </div>
      <BudgetControl name="budget" />
      {problem && !isAt(problem, SHOW_PROBLEMS) && <Notice tone="error">{problem.message}</Notice>}
    </FormProvider>
  );
}
