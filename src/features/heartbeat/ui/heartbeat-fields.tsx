"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Field } from "@/components/form/field";
import { OptionSelect } from "@/components/form/option-select";
import { Notice } from "@/components/notice";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/checkbox";
import { Input } from "@/components/ui/input";
import { Label } from "@/components/ui/label";
import { Switch } from "@/components/ui/switch";
import { Textarea } from "@/components/ui/textarea";
import { isBlankChecklist } from "@/features/heartbeat/checklist";
import { zoneLabel } from "@/features/schedules/ui/formats";
import { BudgetFields } from "@/features/usage/ui/budget-fields";
import { HEARTBEAT_TARGETS, type HeartbeatTarget } from "../options";
import type { HeartbeatView } from "../schema";
import type { HeartbeatForm } from "./use-heartbeat-form";

const FIELDS = ["checklist", "every", "activeHours", "budget", "timeoutSeconds"] as const;
const WAKING_HOURS = { start: "08:00", end: "22:00" };

type Props = { form: HeartbeatForm };

function errorOf({ problem }: HeartbeatForm, field: (typeof FIELDS)[number]): string | undefined {
  return problem?.field?.startsWith(`heartbeat.${field}`) ? problem.message : undefined;
}

function Checklist({ form }: Props): ReactNode {
  const t = useTranslations("heartbeat");
  const { checklist } = form.values;
  const insertSample = (): void =>
    form.change({ checklist: [checklist.trimEnd(), t("sample")].filter(Boolean).join("\n\n") });
  return (
    <Field
      label={t("checklist")}
      hint={t(isBlankChecklist(checklist) ? "checklistBlank" : "checklistHint")}
      error={errorOf(form, "checklist")}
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
          onChange={({ target }) => form.change({ checklist: target.value })}
        />
      )}
    </Field>
  );
}

function ActiveHours({ form, zone }: Props & { zone: string }): ReactNode {
  const t = useTranslations();
  const hours = form.values.activeHours;
  return (
    <Field
      label={t("schedules.labels.hasActiveHours")}
      hint={hours ? t("heartbeat.inZone", { zone: zoneLabel(zone) }) : t("heartbeat.allDay")}
      error={errorOf(form, "activeHours")}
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
              onChange={({ target }) => form.change({ activeHours: { ...hours, [end]: target.value } })}
            />
          );
        return (
          <div className="flex h-8 items-center gap-2">
            <Switch
              id={id}
              className="mr-1"
              checked={hours !== null}
              onCheckedChange={(isOn) => form.change({ activeHours: isOn ? WAKING_HOURS : null })}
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

function Target({ form }: Props): ReactNode {
  const t = useTranslations("heartbeat");
  const { target, allowGroupChats } = form.values;
  return (
    <div className="space-y-2">
      <Field label={t("target")} hint={t(`targets.${target}.hint`)}>
        {(control) => (
          <OptionSelect
            {...control}
            className="w-full"
            options={HEARTBEAT_TARGETS.map((id) => ({ id, name: t(`targets.${id}.label`) }))}
            value={target}
            onChange={(chosen) => form.change({ target: chosen as HeartbeatTarget })}
          />
        )}
      </Field>
      {target === "last" && (
        <Label className="font-normal">
          <Checkbox
            checked={allowGroupChats}
            onCheckedChange={(checked) => form.change({ allowGroupChats: checked === true })}
          />
          {t("allowGroupChats")}
        </Label>
      )}
    </div>
  );
}

function Timeout({ form }: Props): ReactNode {
  const t = useTranslations("heartbeat");
  return (
    <Field label={t("timeout")} hint={t("timeoutHint")} error={errorOf(form, "timeoutSeconds")}>
      {(control) => (
        <Input
          {...control}
          type="number"
          min={1}
          value={form.values.timeoutSeconds || ""}
          onChange={({ target }) => form.change({ timeoutSeconds: Number(target.value) })}
        />
      )}
    </Field>
  );
}

export function HeartbeatFields({ form, saved }: Props & { saved: HeartbeatView }): ReactNode {
  const t = useTranslations("heartbeat");
  return (
    <>
      <Checklist form={form} />
      <div className="grid gap-x-6 gap-y-5 sm:grid-cols-2">
        <Field label={t("every")} hint={t("everyHint")} error={errorOf(form, "every")}>
          {(control) => (
            <Input
              {...control}
              autoComplete="off"
              autoCapitalize="none"
              spellCheck={false}
              value={form.values.every}
              onChange={({ target }) => form.change({ every: target.value })}
            />
          )}
        </Field>
        <ActiveHours form={form} zone={saved.timezone} />
      </div>
      <div className="grid gap-x-6 gap-y-5 sm:grid-cols-2">
        <Target form={form} />
        <Timeout form={form} />
      </div>
      <BudgetFields
        value={form.values.budget}
        onChange={(budget) => form.change({ budget })}
        error={errorOf(form, "budget")}
      />
      {form.problem && !FIELDS.some((field) => errorOf(form, field)) && (
        <Notice tone="error">{form.problem.message}</Notice>
      )}
    </>
  );
}
