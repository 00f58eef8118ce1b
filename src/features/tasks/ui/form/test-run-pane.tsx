"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { Checkbox } from "@/components/ui/checkbox";
import { Label } from "@/components/ui/label";
import { GrantLabel } from "@/features/approvals/ui/grant-label";
import { CancelRunButton } from "@/features/runs/ui/cancel-run-button";
import { RunResult, RunTimeline } from "@/features/runs/ui/run-details";
import { RunReason } from "@/features/runs/ui/run-reason";
import { RunStatusLabel } from "@/features/runs/ui/run-status";
import { Answer } from "@/features/sandbox/ui/answer";
import { fromDraft } from "@/features/schedules/ui/draft";
import type { TestRunView } from "@/features/tasks/schema";
import { Forecast } from "@/features/tasks/ui/forecast";
import type { Grant, TaskFormState } from "@/features/tasks/ui/form/use-task-form";

const keyOf = ({ tool, scope }: Grant): string => `${tool} ${scope}`;

function GrantOffers({ writes, state }: { writes: Grant[]; state: TaskFormState }): ReactNode {
  const t = useTranslations("tasks.test");
  const id = useId();
  // One that was ticked after an earlier try stays in sight, since it will still be given.
  const offers = new Map(
    [...writes, ...state.grants].map(({ tool, scope }) => [keyOf({ tool, scope }), { tool, scope }]),
  );
  if (offers.size === 0) return null;

  function toggle(grant: Grant, wanted: boolean): void {
    const others = state.grants.filter((other) => keyOf(other) !== keyOf(grant));
    state.setGrants(wanted ? [...others, grant] : others);
  }

  return (
    <fieldset className="space-y-2 rounded-lg border px-3 py-2.5">
      <legend className="float-left w-full font-medium">{t("writes")}</legend>
      <p className="clear-both text-muted-foreground text-xs">{t("writesHint")}</p>
      {[...offers].map(([key, grant], place) => (
        <div key={key} className="flex items-center gap-2">
          <Checkbox
            id={`${id}-${place}`}
            checked={state.grants.some((other) => keyOf(other) === key)}
            onCheckedChange={(checked) => toggle(grant, checked === true)}
          />
          <Label htmlFor={`${id}-${place}`} className="wrap-anywhere font-normal">
            <GrantLabel {...grant} />
          </Label>
        </div>
      ))}
    </fieldset>
  );
}

/** A test run as it happens, and then the grants that the task would need. */
export function TestRunPane({ run, state }: { run: TestRunView; state: TaskFormState }): ReactNode {
  const t = useTranslations();
  const pane = useRef<HTMLElement>(null);
  useEffect(() => void pane.current?.scrollIntoView({ block: "start" }), []);

  return (
    <section ref={pane} aria-label={t("tasks.test.action")} className="min-h-72 space-y-3 border-t px-5 py-4">
      <div className="flex min-h-6 items-center gap-3">
        <h3 className="font-medium">{t("tasks.test.action")}</h3>
        <span role="status" className="mr-auto flex">
          <RunStatusLabel {...run} />
        </span>
        <CancelRunButton run={run} className="h-6 px-2 text-xs">
          {t("runs.cancel")}
        </CancelRunButton>
      </div>
      <p className="text-muted-foreground text-xs">{t("tasks.test.hint")}</p>
      <RunReason run={run} />
      {run.draft && (
        <Answer
          conversationId={run.conversationId}
          text={run.draft}
          className="rounded-lg border bg-muted/40 px-3 py-2 text-sm"
        />
      )}
      <RunResult run={run} />
      {run.finishedAt && <Forecast schedule={fromDraft(state.values.schedule)} testRunId={run.id} />}
      <GrantOffers writes={run.writes} state={state} />
      <div className="text-xs">
        <RunTimeline run={run} />
      </div>
    </section>
  );
}
