"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useId } from "react";
import { toast } from "sonner";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { Form } from "@/components/form/form";
import { useEditForm } from "@/components/form/use-edit-form";
import { useSchemaProblem } from "@/components/form/use-schema-problem";
import { QueryFallback } from "@/components/query-states";
import { SettingsSection } from "@/components/settings/settings-section";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { Label } from "@/components/ui/label";
import { Switch } from "@/components/ui/switch";
import {
  PERIOD_NAMES,
  PERIODS,
  type Period,
  type PreviewRetention,
  type Retention,
  type SetRetention,
  setRetentionSchema,
} from "@/features/runs/retention-schema";
import { useTRPC, useTRPCClient } from "@/lib/trpc";
import { readNumber } from "@/lib/typed-number";
import { RetentionCounts } from "./retention-counts";

const PROPOSED_DAYS = 90;

/** Each period's days as typed, or null while it is off. */
type Typed = Record<Period, string | null>;

// Blank or unreadable, it is refused as 0 is, by a message that gives the range.
const daysIn = (typed: string | null): number | null =>
  typed === null ? null : readNumber(typed.replace(/(days?|d|天)\s*$/i, "")) || 0;

export function RetentionSettings(): ReactNode {
  const t = useTranslations("runs.retention");
  const query = useQuery(useTRPC().runs.retention.queryOptions());
  return (
    <>
      <SettingsSection title={t("title")} description={t("description")}>
        {query.data ? (
          <RetentionForm key={JSON.stringify(query.data)} saved={query.data} />
        ) : (
          <QueryFallback query={query} />
        )}
      </SettingsSection>
      <SettingsSection title={t("staysTitle")} description={t("stays")} />
    </>
  );
}

function RetentionForm({ saved }: { saved: Retention }): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const { runs } = useTRPCClient();
  const refusalOf = useSchemaProblem();
  const { form, change, problem, setProblem } = useEditForm(
    Object.fromEntries(PERIOD_NAMES.map((period) => [period, saved[period]?.toString() ?? null])) as Typed,
  );
  // Counted only on Save, since it reads a great many rows.
  const preview = useMutation({
    meta: { refetch: false },
    mutationFn: (periods: PreviewRetention) => runs.previewRetention.query(periods),
  });
  const save = useMutation(
    trpc.runs.setRetention.mutationOptions({ onSuccess: () => toast.success(t("runs.retention.saved")) }),
  );
  const changes = PERIOD_NAMES.map((period) => [period, daysIn(form[period])] as const).filter(
    ([period, days]) => days !== saved[period],
  );
  const changed: SetRetention = Object.fromEntries(changes);

  function submit(): void {
    const refusal = refusalOf(setRetentionSchema, changed);
    const shortened = changes.filter(([period, days]) => days !== null && days < (saved[period] ?? Infinity));
    if (refusal) setProblem(refusal);
    else if (shortened.length === 0) save.mutate(changed);
    else preview.mutate(Object.fromEntries(shortened));
  }

  return (
    <Form onSubmit={submit} className="space-y-4">
      <fieldset disabled={preview.isPending} className="min-w-0 divide-y rounded-lg border">
        {PERIOD_NAMES.map((period) => (
          <PeriodRow
            key={period}
            period={period}
            typed={form[period]}
            error={problem?.field === period ? problem.message : undefined}
            onChange={(typed) => change({ [period]: typed })}
          />
        ))}
      </fieldset>
      {changes.length > 0 && (
        <Button type="submit">{t(preview.isPending ? "runs.retention.counting" : "common.save")}</Button>
      )}
      {preview.data && (
        <ConfirmDialog
          destructive
          title={t("runs.retention.confirmTitle")}
          description={t("runs.retention.confirm")}
          confirmLabel={t("runs.retention.confirmAction")}
          onConfirm={() => save.mutate(changed)}
          onClose={preview.reset}
        >
          <RetentionCounts periods={preview.variables} counts={preview.data} />
        </ConfirmDialog>
      )}
    </Form>
  );
}

type PeriodRowProps = { period: Period; typed: string | null; error?: string; onChange(typed: string | null): void };

function PeriodRow({ period, typed, error, onChange }: PeriodRowProps): ReactNode {
  const t = useTranslations("runs.retention");
  const id = useId();
  const name = t(`periods.${period}.name`);
  return (
    <div className="flex gap-x-6 gap-y-2 px-4 py-3 max-sm:flex-col sm:items-center">
      <div className="min-w-0 flex-1 space-y-1">
        <Label htmlFor={id}>{name}</Label>
        <p
          id={`${id}-note`}
          role={error && "alert"}
          className={error ? "text-destructive text-xs" : "text-muted-foreground text-xs"}
        >
          {error ?? t(`periods.${period}.hint`)}
        </p>
      </div>
      <div className="flex min-h-9 shrink-0 items-center gap-2 text-muted-foreground sm:w-44 sm:justify-end">
        {typed !== null && (
          <Input
            aria-label={t("keepFor", { name })}
            aria-invalid={Boolean(error)}
            aria-describedby={`${id}-note`}
            inputMode="numeric"
            autoComplete="off"
            className="w-20 text-foreground tabular-nums"
            value={typed}
            onChange={({ target }) => onChange(target.value)}
          />
        )}
        {t(typed === null ? "forever" : "unit")}
        <Switch
          id={id}
          className="ml-auto sm:ml-2"
          checked={typed !== null}
          onCheckedChange={(isOn) => onChange(isOn ? String(Math.max(PROPOSED_DAYS, PERIODS[period].least)) : null)}
        />
      </div>
    </div>
  );
}
