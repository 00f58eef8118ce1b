"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useId } from "react";
import { Field } from "@/components/form/field";
import { Checkbox } from "@/components/ui/checkbox";
import { Input } from "@/components/ui/input";
import { Label } from "@/components/ui/label";
import { Textarea } from "@/components/ui/textarea";
import { ToggleGroup, ToggleGroupItem } from "@/components/ui/toggle-group";
import { AgentPicker, useAgents } from "@/features/agents/ui/agent-picker";
import { SendTo } from "@/features/channels/ui/send-to";
import { fromDraft } from "@/features/schedules/ui/draft";
import { ScheduleBuilder } from "@/features/schedules/ui/schedule-builder";
import type { TaskType } from "@/features/tasks/schema";
import { AdvancedFields } from "@/features/tasks/ui/advanced-fields";
import { Forecast } from "@/features/tasks/ui/forecast";
import { SAFEGUARD_FIELDS, SafeguardFields } from "@/features/tasks/ui/safeguard-fields";
import { TargetField } from "@/features/tasks/ui/target-field";
import { LIMIT_FIELDS } from "@/features/tasks/ui/task-form";
import { TYPE_ICONS, useViewerZone } from "@/features/tasks/ui/task-parts";
import { controlOf, errorAt, type TaskFormState } from "@/features/tasks/ui/use-task-form";
import type { Problem } from "@/lib/trpc";

type Props = { state: TaskFormState };

const CONTROLS: string[] = ["name", "prompt", "target", "deliverTo", "schedule", ...SAFEGUARD_FIELDS, ...LIMIT_FIELDS];

export function hasControlFor(problem: Problem): boolean {
  return CONTROLS.includes(controlOf(problem) ?? "");
}

function PromptField({ state }: Props): ReactNode {
  const t = useTranslations("tasks");
  const { type, prompt } = state.form;
  const typeChoice = (
    <ToggleGroup
      type="single"
      aria-label={t("fields.type")}
      value={type}
      onValueChange={(next: TaskType | "") => next && state.change({ type: next })}
    >
      {(["agent", "text"] as const).map((value) => {
        const Icon = TYPE_ICONS[value];
        return (
          <ToggleGroupItem key={value} value={value} className="h-6 px-2 text-xs">
            <Icon />
            {t(`type.${value}`)}
          </ToggleGroupItem>
        );
      })}
    </ToggleGroup>
  );
  return (
    <Field
      label={t(`fields.prompt.${type}`)}
      hint={state.blanksNote}
      error={errorAt(state, "prompt")}
      aside={typeChoice}
    >
      {(control) => (
        <Textarea
          {...control}
          className="max-h-52 resize-none"
          placeholder={t(`dialog.promptPlaceholder.${type}`)}
          value={prompt}
          onChange={(event) => state.change({ prompt: event.target.value })}
        />
      )}
    </Field>
  );
}

export function TaskFields({ state }: Props): ReactNode {
  const t = useTranslations("tasks");
  const viewerZone = useViewerZone();
  const agents = useAgents();
  const inboxId = useId();
  const { form, saved, problem } = state;
  return (
    <div className="divide-y">
      <div className="flex flex-col gap-3.5 px-5 py-4">
        <Field label={t("fields.name")} error={errorAt(state, "name")}>
          {(control) => (
            <Input
              {...control}
              autoComplete="off"
              placeholder={t("dialog.namePlaceholder")}
              value={form.name}
              onChange={(event) => state.change({ name: event.target.value })}
            />
          )}
        </Field>
        <PromptField state={state} />
        {form.type === "agent" && agents.length > 1 && (
          <Field label={t("fields.agent")}>
            {({ id }) => (
              <AgentPicker
                id={id}
                value={form.agentId}
                onChange={(agentId) => state.change({ agentId })}
                className="w-fit max-w-full"
              />
            )}
          </Field>
        )}
        <TargetField state={state} />
        <SendTo
          value={form.deliverTo}
          onChange={(deliverTo) => state.change({ deliverTo })}
          sharedConversationId={(form.target.mode === "channel" && form.target.conversationId) || null}
          onShare={(conversationId) =>
            state.change({ target: conversationId ? { mode: "channel", conversationId } : { mode: "new" } })
          }
          problem={problem ?? undefined}
        />
        <div className="flex items-center gap-2">
          <Checkbox
            id={inboxId}
            checked={form.saveToInbox}
            onCheckedChange={(checked) => state.change({ saveToInbox: checked === true })}
          />
          <Label htmlFor={inboxId}>{t("fields.saveToInbox")}</Label>
        </div>
      </div>
      <section aria-label={t("fields.schedule")} className="px-5 py-4">
        <h3 className="mb-1.5 font-medium">{t("fields.schedule")}</h3>
        <ScheduleBuilder
          value={form.schedule}
          onChange={(schedule) => state.change({ schedule })}
          viewerZone={viewerZone}
          error={problem && controlOf(problem) === "schedule" ? problem : undefined}
          saved={
            saved?.schedule
              ? { schedule: saved.schedule, nextRunAt: saved.nextRunAt, startedCount: saved.startedCount }
              : undefined
          }
        />
        <Forecast
          schedule={fromDraft(form.schedule)}
          taskId={saved?.id}
          testRunId={state.testRun?.finishedAt ? state.testRun.id : undefined}
          runsOnly={form.type === "text"}
          suggestTest
          className="mt-3"
        />
      </section>
      {form.type === "agent" && <SafeguardFields state={state} />}
      <AdvancedFields state={state} />
    </div>
  );
}
