"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useId, useState } from "react";
import { toast } from "sonner";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { Field } from "@/components/form/field";
import { Form } from "@/components/form/form";
import { QueryFallback } from "@/components/query-states";
import { SettingsSection } from "@/components/settings/settings-section";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { Label } from "@/components/ui/label";
import { Switch } from "@/components/ui/switch";
import { isRetentionDays } from "@/features/runs/retention-days";
import type { RetentionPreview } from "@/features/runs/schema";
import { useTRPC, useTRPCClient } from "@/lib/trpc";
import { readNumber } from "@/lib/typed-number";

const PROPOSED_DAYS = 90;

export function RetentionSettings(): ReactNode {
  const t = useTranslations("runs.retention");
  const query = useQuery(useTRPC().runs.retention.queryOptions());
  return (
    <>
      <SettingsSection title={t("title")} description={t("description")}>
        {query.data ? <RetentionForm key={query.data.days} saved={query.data.days} /> : <QueryFallback query={query} />}
      </SettingsSection>
      <div className="grid gap-6 sm:grid-cols-2">
        <SettingsSection title={t("goesTitle")} description={t("goes")} />
        <SettingsSection title={t("staysTitle")} description={t("stays")} />
      </div>
    </>
  );
}

function RetentionForm({ saved }: { saved: number | null }): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const { runs } = useTRPCClient();
  const switchId = useId();
  const [isOn, setOn] = useState(saved !== null);
  const [typed, setTyped] = useState(String(saved ?? PROPOSED_DAYS));
  const [isRefused, setRefused] = useState(false);
  // Counted only on Save, since it reads every old run.
  const preview = useMutation({
    meta: { refetch: false },
    mutationFn: async (days: number): Promise<RetentionPreview & { days: number }> => ({
      ...(await runs.previewRetention.query({ days })),
      days,
    }),
  });
  const save = useMutation(
    trpc.runs.setRetention.mutationOptions({ onSuccess: () => toast.success(t("runs.retention.saved")) }),
  );
  const days = isOn ? (readNumber(typed.replace(/(days?|d|天)\s*$/i, "")) ?? Number.NaN) : null;

  function submit(): void {
    if (days === null) save.mutate({ days });
    else if (isRetentionDays(days)) preview.mutate(days);
    else setRefused(true);
  }

  return (
    <Form onSubmit={submit} className="space-y-4 rounded-lg border p-4">
      <div className="flex items-center justify-between gap-4">
        <Label htmlFor={switchId}>{t("runs.retention.enable")}</Label>
        <Switch id={switchId} checked={isOn} onCheckedChange={setOn} />
      </div>
      {isOn && (
        <Field label={t("runs.retention.days")} error={isRefused ? t("runs.errors.retentionDays") : undefined}>
          {(control) => (
            <div className="flex items-center gap-2 text-muted-foreground">
              <Input
                {...control}
                inputMode="numeric"
                autoComplete="off"
                className="w-24 text-foreground tabular-nums"
                value={typed}
                onChange={({ target }) => {
                  setTyped(target.value);
                  setRefused(false);
                }}
              />
              {t("runs.retention.unit")}
            </div>
          )}
        </Field>
      )}
      {days !== saved && (
        <Button type="submit">{t(preview.isPending ? "runs.retention.counting" : "common.save")}</Button>
      )}
      {preview.data && (
        <ConfirmDialog
          destructive
          title={t("runs.retention.confirmTitle", preview.data)}
          description={t("runs.retention.confirm", preview.data)}
          confirmLabel={t("runs.retention.confirmAction")}
          onConfirm={() => save.mutate({ days: preview.data.days })}
          onClose={preview.reset}
        />
      )}
    </Form>
  );
}
