"use client";

import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Field } from "@/components/form/field";
import { Form } from "@/components/form/form";
import { TextField } from "@/components/form/text-field";
import { useDraft } from "@/components/form/use-draft";
import { Notice } from "@/components/notice";
import { QueryFallback } from "@/components/query-states";
import { SettingsSection } from "@/components/settings/settings-section";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { WeekdayToggles } from "@/features/schedules/ui/weekday-toggles";
import { useSaveWorkdays } from "@/features/workdays/ui/use-save-workdays";
import { useProblem, useTRPC } from "@/lib/trpc";
import type { WorkdaySettings, WorkdaysView } from "../schema";
import { PlaceFields } from "./place-fields";
import { SpecialDays } from "./special-days";

const LISTS = ["daysOff", "workingDays"] as const;
type Values = Omit<WorkdaySettings, (typeof LISTS)[number]> & Record<(typeof LISTS)[number], string>;

function SettingsForm({ saved }: { saved: WorkdaysView }): ReactNode {
  const t = useTranslations("workdays");
  const tCommon = useTranslations("common");
  const problemOf = useProblem();
  const mayChange = useWorkspace().may("workspace:configure");
  // Only what was touched is held and sent, so that the rest follows other people's changes.
  const [draft, setChanges] = useDraft<Partial<Values>>("workdays");
  const changes = draft ?? {};
  const save = useSaveWorkdays((sent) => setChanges((current) => (current === sent ? null : current)));
  const form: Values = {
    ...saved,
    daysOff: saved.daysOff.join("\n"),
    workingDays: saved.workingDays.join("\n"),
    ...changes,
  };
  const change = (more: Partial<Values>): void => setChanges({ ...changes, ...more });
  const problem = save.error && problemOf(save.error);
  const errorOf = (field: string): string | undefined => (problem?.field === field ? problem.message : undefined);

  return (
    <Form busy={save.isPending} onSubmit={() => save.mutate(changes)}>
      <fieldset disabled={!mayChange} className="min-w-0 space-y-4">
        <PlaceFields country={form.country} region={form.region} onChange={change} />
        <Field label={t("weekend")} error={errorOf("weekend")}>
          {({ "aria-invalid": _, ...control }) => (
            <WeekdayToggles
              {...control}
              aria-label={t("weekend")}
              className="sm:*:w-11"
              value={form.weekend}
              onChange={(weekend) => change({ weekend })}
            />
          )}
        </Field>
        {LISTS.map((list) => (
          <TextField
            key={list}
            multiline
            spellCheck={false}
            label={t(list)}
            hint={t(`${list}Hint`)}
            error={errorOf(list)}
            inputClassName="max-h-72 min-h-16 tabular-nums"
            placeholder={mayChange ? t(`${list}Example`, { year: String(new Date().getFullYear() + 1) }) : ""}
            value={form[list]}
            onChange={(text) => change({ [list]: text })}
          />
        ))}
        {problem && !["weekend", ...LISTS].some(errorOf) && <Notice tone="error">{problem.message}</Notice>}
        {mayChange ? (
          <div className="flex gap-2">
            <Button type="submit" aria-busy={save.isPending}>
              {tCommon("save")}
            </Button>
            {draft && (
              <Button
                variant="ghost"
                onClick={() => {
                  setChanges(null);
                  save.reset();
                }}
              >
                {tCommon("draft.discard")}
              </Button>
            )}
          </div>
        ) : (
          <p className="text-muted-foreground">{t("adminsOnly")}</p>
        )}
      </fieldset>
    </Form>
  );
}

export function WorkdaySettingsPage(): ReactNode {
  const t = useTranslations();
  const query = useQuery(useTRPC().workdays.get.queryOptions());
  const title = t("shell.settings.workdays");
  return (
    <>
      <SettingsSection title={title} description={t("workdays.description")}>
        {query.data ? <SettingsForm saved={query.data} /> : <QueryFallback query={query} />}
      </SettingsSection>
      {query.data && <SpecialDays saved={query.data} />}
    </>
  );
}
