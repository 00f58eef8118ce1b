"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { CheckboxField } from "@/components/form/checkbox-field";
import { Field } from "@/components/form/field";
import { SelectField } from "@/components/form/option-select";
import { TextField } from "@/components/form/text-field";
import { isAt, useField } from "@/components/form/use-edit-form";
import { Notice } from "@/components/notice";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { Switch } from "@/components/ui/switch";
import { isBlankChecklist } from "@/features/heartbeat/checklist";
import { zoneLabel } from "@/features/schedules/ui/formats";
import { BudgetFields } from "@/features/usage/ui/budget-fields";
import type { Problem } from "@/lib/trpc";
import { HEARTBEAT_TARGETS } from "../options";
import type { HeartbeatView } from "../schema";

const FIELDS_WITH_ERRORS = ["target", "checklist", "every", "activeHours", "budget", "timeoutSeconds"];
const WAKING_HOURS = { start: "08:00", end: "22:00" };

function Checklist(): ReactNode {
  const t = useTranslations("heartbeat");
  const { value: checklist, onChange, error } = useField<string>("checklist");
  const insertSample = (): void => onChange([checklist.trimEnd(), t("sample")].filter(Boolean).join("\n\n"));
  return (
    <TextField
      multiline
      label={t("checklist")}
      hint={t(isBlankChecklist(checklist) ? "checklistBlank" : "checklistHint")}
      error={error}
      aside={
        !checklist.includes(t("sample")) && (
          <Button type="button" variant="link" size="sm" className="h-auto p-0 disabled:hidden" onClick={insertSample}>
            {t("insertSample")}
          </Button>
        )
      }
      inputClassName="max-h-[50vh] min-h-44"
      placeholder={t("checklistPlaceholder")}
      value={checklist}
      onChange={onChange}
    />
  );
}

function ActiveHours({ zone }: { zone: string }): ReactNode {
  const t = useTranslations();
  const { value: hours, onChange, error } = useField<HeartbeatView["activeHours"]>("activeHours");
  return (
    <Field
      label={t("schedules.labels.hasActiveHours")}
      hint={hours ? t("heartbeat.inZone", { zone: zoneLabel(zone) }) : t("heartbeat.allDay")}
      error={error}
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
  const target = useField<HeartbeatView["target"]>("target");
  const allowGroupChats = useField<boolean>("allowGroupChats");
  return (
    <div className="space-y-2">
      <SelectField
        {...target}
        label={t("target")}
        hint={t(`targets.${target.value}.hint`)}
        options={HEARTBEAT_TARGETS.map((id) => ({ id, name: t(`targets.${id}.label`) }))}
      />
      {target.value === "last" && <CheckboxField {...allowGroupChats} label={t("allowGroupChats")} />}
    </div>
  );
}

export function HeartbeatFields({ problem, zone }: { problem: Problem | undefined; zone: string }): ReactNode {
  const t = useTranslations("heartbeat");
  const timeout = useField<string>("timeoutSeconds");
  return (
    <>
      <Checklist />
      <div className="grid gap-x-6 gap-y-5 sm:grid-cols-2">
        <TextField {...useField<string>("every")} verbatim label={t("every")} hint={t("everyHint")} />
        <ActiveHours zone={zone} />
        <Target />
        <TextField {...timeout} inputMode="numeric" label={t("timeout")} hint={t("timeoutHint")} />
      </div>
      <BudgetFields {...useField<HeartbeatView["budget"]>("budget")} />
      {problem && !isAt(problem, FIELDS_WITH_ERRORS) && <Notice tone="error">{problem.message}</Notice>}
    </>
  );
}
