"use client";

import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode, SubmitEvent } from "react";
import { toast } from "sonner";
import { Field } from "@/components/form/field";
import { useDraft } from "@/components/form/use-draft";
import { Notice } from "@/components/notice";
import { PageTitle } from "@/components/page-title";
import { QueryFallback } from "@/components/query-states";
import { SettingsSection } from "@/components/settings/settings-section";
import { Button } from "@/components/ui/button";
import { Textarea } from "@/components/ui/textarea";
import { ToggleGroup, ToggleGroupItem } from "@/components/ui/toggle-group";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { formatWeekday, WEEK_FROM_MONDAY } from "@/features/schedules/ui/formats";
import { useProblem, useTRPC } from "@/lib/trpc";
import type { WorkdaySettings, WorkdaysView } from "../schema";
import { PlaceFields } from "./place-fields";
import { SpecialDays } from "./special-days";

const LISTS = ["daysOff", "workingDays"] as const;
type Form = Omit<WorkdaySettings, (typeof LISTS)[number]> & Record<(typeof LISTS)[number], string>;

function SettingsForm({ saved }: { saved: WorkdaysView }): ReactNode {
  const t = useTranslations("workdays");
  const tCommon = useTranslations("common");
  const format = useFormatter();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const problemOf = useProblem();
  const mayChange = useWorkspace().may("workspace:configure");
  // Only what was touched is held and sent, so that the rest follows other people's changes.
  const [draft, setChanges] = useDraft<Partial<Form>>("workdays");
  const changes = draft ?? {};
  const save = useMutation(
    trpc.workdays.change.mutationOptions({
      onSuccess({ moved, paused, ...view }, sent) {
        queryClient.setQueryData(trpc.workdays.get.queryKey(), view);
        setChanges((current) => (current === sent ? null : current));
        toast.success(t("saved", { moved }));
        if (paused > 0) toast.warning(t("paused", { count: paused }));
      },
    }),
  );
  const form: Form = {
    ...saved,
    daysOff: saved.daysOff.join("\n"),
    workingDays: saved.workingDays.join("\n"),
    ...changes,
  };
  const change = (more: Partial<Form>): void => setChanges({ ...changes, ...more });
  const problem = save.error && problemOf(save.error);
  const errorOf = (field: string): string | undefined => (problem?.field === field ? problem.message : undefined);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (!save.isPending) save.mutate(changes);
  }

  return (
    <form onSubmit={submit}>
      <fieldset disabled={!mayChange} className="min-w-0 space-y-4">
        <PlaceFields country={form.country} region={form.region} onChange={change} />
        <Field label={t("weekend")} error={errorOf("weekend")}>
          {({ "aria-invalid": _, ...control }) => (
            <ToggleGroup
              {...control}
              type="multiple"
              aria-label={t("weekend")}
              className="max-sm:w-full"
              value={form.weekend.map(String)}
              onValueChange={(values: string[]) => change({ weekend: values.map(Number) })}
            >
              {WEEK_FROM_MONDAY.map((weekday) => (
                <ToggleGroupItem
                  key={weekday}
                  value={String(weekday)}
                  className="px-0 data-[state=on]:bg-primary data-[state=on]:text-primary-foreground max-sm:flex-1 sm:w-11 dark:data-[state=on]:bg-primary"
                >
                  {formatWeekday(format, weekday, "short")}
                </ToggleGroupItem>
              ))}
            </ToggleGroup>
          )}
        </Field>
        {LISTS.map((list) => (
          <Field key={list} label={t(list)} hint={t(`${list}Hint`)} error={errorOf(list)}>
            {(control) => (
              <Textarea
                {...control}
                spellCheck={false}
                className="max-h-72 min-h-16 tabular-nums"
                placeholder={mayChange ? t(`${list}Example`, { year: String(new Date().getFullYear() + 1) }) : ""}
                value={form[list]}
                onChange={({ target }) => change({ [list]: target.value })}
              />
            )}
          </Field>
        ))}
        {problem && !["weekend", ...LISTS].some(errorOf) && <Notice tone="error">{problem.message}</Notice>}
        {mayChange ? (
          <div className="flex gap-2">
            {" "}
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
    </form>
  );
}

export function WorkdaySettingsPage(): ReactNode {
  const t = useTranslations();
  const query = useQuery(useTRPC().workdays.get.queryOptions());
  const title = t("shell.settings.workdays");
  return (
    <>
      <PageTitle title={title} />
      <SettingsSection title={title} description={t("workdays.description")}>
        {query.data ? <SettingsForm saved={query.data} /> : <QueryFallback query={query} />}
      </SettingsSection>
      {query.data && <SpecialDays saved={query.data} />}
    </>
  );
}
