"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { EditDialog, useEditForm } from "@/components/dialogs/edit-dialog";
import { Field } from "@/components/form/field";
import { OptionSelect } from "@/components/form/option-select";
import { useAnnounce } from "@/components/settings/editable-row";
import { Input } from "@/components/ui/input";
import { Textarea } from "@/components/ui/textarea";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { MAX_SUBTASKS, planSettingsOf } from "@/features/agents/plan-settings";
import type { AgentView } from "@/features/agents/schema";
import { useAgents } from "@/features/agents/ui/agent-picker";
import { PlanFields } from "@/features/agents/ui/plan-fields";
import { ToolsetSwitches } from "@/features/agents/ui/toolset-switches";
import { useProblem, useTRPC, useTRPCClient } from "@/lib/trpc";
import { readNumber } from "@/lib/typed-number";

const NONE = "none";

/** Makes an agent or edits one. A member who may do neither sees it read-only. */
export function AgentDialog({ agent, onClose }: { agent?: AgentView; onClose: () => void }): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const client = useTRPCClient();
  const problemOf = useProblem();
  const announce = useAnnounce("saved");
  const readOnly = !useWorkspace().may("agents:manage");
  const models = useQuery(trpc.agents.models.list.queryOptions({ limit: 1000 }, { enabled: !readOnly })).data?.items;
  const instanceModel = useQuery(trpc.agents.models.status.queryOptions()).data?.instanceModelName;
  const defaultAgent = useAgents().find(({ isDefault }) => isDefault);
  const plan = planSettingsOf({ planSettings: agent?.plan });
  const draft = useEditForm(
    {
      name: agent?.name ?? "",
      instructions: agent?.instructions ?? "",
      modelId: (agent ?? defaultAgent)?.modelId ?? null,
      fallbackModelId: agent?.fallbackModelId ?? null,
      disabledToolsets: agent?.disabledToolsets ?? [],
      plan: { ...plan, maxSubtasks: String(plan.maxSubtasks) },
    },
    `agent/${agent?.id ?? "new"}`,
  );
  const { form, change, errorOf } = draft;
  const maxSubtasks = readNumber(form.plan.maxSubtasks) ?? 0;
  const isLimitValid = Number.isInteger(maxSubtasks) && maxSubtasks >= 1 && maxSubtasks <= MAX_SUBTASKS;
  const save = useMutation({
    // Only what changed is sent, so that another admin's edit of a different field survives.
    mutationFn() {
      const wanted = { ...form.plan, maxSubtasks: isLimitValid ? maxSubtasks : plan.maxSubtasks };
      if (!agent) return client.agents.create.mutate({ ...form, plan: wanted });
      const before = { ...draft.initial.plan, maxSubtasks: Number(draft.initial.plan.maxSubtasks) };
      const changes = { ...changedFields(draft.initial, form), plan: changedFields(before, wanted) };
      return client.agents.update.mutate({ id: agent.id, ...changes });
    },
    onSuccess: (saved) => announce(saved).then(draft.reset).then(onClose),
    onError: (error) => draft.setProblem(problemOf(error)),
  });

  function submit(): void {
    if (isLimitValid || !form.plan.enabled) save.mutate();
    else draft.setProblem({ field: "plan", message: t("agents.plan.maxSubtasksError", { limit: MAX_SUBTASKS }) });
  }

  function modelField(field: "modelId" | "fallbackModelId", none: string, label: string, hint?: string): ReactNode {
    const shown = field === "modelId" ? agent?.modelName : agent?.fallbackModelName;
    return (
      <Field label={label} hint={hint} error={errorOf(field)} className="max-sm:col-span-2">
        {(control) =>
          readOnly ? (
            <Input {...control} readOnly value={shown ?? none} />
          ) : (
            <OptionSelect
              {...control}
              className="w-full"
              value={form[field] ?? NONE}
              options={[{ id: NONE, name: none }, ...(models?.toReversed() ?? [])]}
              onChange={(id) => change({ [field]: id === NONE ? null : id })}
            />
          )
        }
      </Field>
    );
  }

  return (
    <EditDialog
      title={t(readOnly ? "agents.agent" : `agents.${agent ? "edit" : "new"}`)}
      draft={draft}
      submitLabel={readOnly ? undefined : t(agent ? "common.save" : "agents.create")}
      saving={save.isPending}
      footer={readOnly && <p className="text-muted-foreground text-xs">{t("agents.readOnly")}</p>}
      onSubmit={submit}
      onClose={onClose}
    >
      <Field
        label={t("common.name")}
        hint={agent?.isDefault ? t("agents.fields.defaultName") : undefined}
        error={errorOf("name")}
        className="col-span-2"
      >
        {(control) => (
          <Input
            {...control}
            autoComplete="off"
            readOnly={readOnly}
            disabled={agent?.isDefault}
            value={form.name}
            onChange={({ target }) => change({ name: target.value })}
          />
        )}
      </Field>
      <Field
        label={t("agents.fields.instructions")}
        hint={t("agents.fields.instructionsHint")}
        error={errorOf("instructions")}
        className="col-span-2"
      >
        {(control) => (
          <Textarea
            {...control}
            className="max-h-72 min-h-28"
            readOnly={readOnly}
            placeholder={readOnly ? undefined : t("agents.fields.instructionsExample")}
            value={form.instructions}
            onChange={({ target }) => change({ instructions: target.value })}
          />
        )}
      </Field>
      {modelField(
        "modelId",
        instanceModel ? t("agents.fields.instanceModel", { name: instanceModel }) : t("agents.noModel"),
        t("agents.fields.model"),
      )}
      {modelField(
        "fallbackModelId",
        t("agents.fields.none"),
        t("agents.fields.fallback"),
        t("agents.fields.fallbackHint"),
      )}
      <PlanFields
        value={form.plan}
        limitError={errorOf("plan")}
        readOnly={readOnly}
        onChange={(value) => change({ plan: value })}
      />
      <ToolsetSwitches
        off={form.disabledToolsets}
        readOnly={readOnly}
        onChange={(disabledToolsets) => change({ disabledToolsets })}
      />
    </EditDialog>
  );
}

function changedFields<Form extends object>(before: Form, after: Form): Partial<Form> {
  return Object.fromEntries(
    Object.entries(after).filter(([field, value]) => value !== before[field as keyof Form]),
  ) as Partial<Form>;
}
