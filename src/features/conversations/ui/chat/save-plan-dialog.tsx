"use client";

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { PlusIcon } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { EditDialog } from "@/components/dialogs/edit-dialog";
import { Field } from "@/components/form/field";
import { useEditForm } from "@/components/form/use-edit-form";
import { Combobox } from "@/components/ui/combobox";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { type Grant, GrantChoices } from "@/features/approvals/ui/grant-choices";
import type { PlanView } from "@/features/plans/schema";
import { TaskDialog } from "@/features/tasks/ui/form/task-dialog";
import { useSearch } from "@/lib/hooks/use-search";
import { useProblem, useTRPC } from "@/lib/trpc";

type Form = { task: { id: string; name: string } | null; grants: Grant[] };
type SavePlanDialogProps = { plan: PlanView; agentId: string; onClose: () => void };

/** Saves a plan on one of the viewer's tasks, or on one made for it. */
export function SavePlanDialog({ plan, agentId, onClose }: SavePlanDialogProps): ReactNode {
  const t = useTranslations("plans.saving");
  const common = useTranslations("common");
  const trpc = useTRPC();
  const router = useRouter();
  const { pathTo } = useWorkspace();
  const problemOf = useProblem();
  const search = useSearch();
  const [isMakingTask, setMakingTask] = useState(false);
  const draft = useEditForm<Form>({ task: null, grants: [] });
  const { task, grants } = draft.form;
  const filter = { search: search.term, owner: "me", type: "agent" } as const;
  const tasks = useQuery(trpc.tasks.list.queryOptions(filter, { placeholderData: keepPreviousData })).data?.items ?? [];
  const save = useMutation(
    trpc.plans.save.mutationOptions({
      onSuccess(_saved, { id }) {
        toast.success(t("done"), { action: { label: t("open"), onClick: () => router.push(pathTo("tasks", id)) } });
        onClose();
      },
      onError: (error) => draft.setProblem({ message: problemOf(error).message }),
    }),
  );

  function submit(): void {
    if (task) save.mutate({ id: task.id, conversationId: plan.conversationId, planId: plan.id, grants });
    else draft.setProblem({ field: "task", message: t("choose") });
  }

  const newTask = (
    <>
      <PlusIcon />
      {t("newTask")}
    </>
  );
  const count = plan.subtasks.filter(({ state }) => state === "abandoned").length;
  const hint = count > 0 ? `${t("description")} ${t("withoutAbandoned", { count })}` : t("description");
  const preset = { name: plan.name, prompt: plan.description || plan.name, agentId };
  if (isMakingTask) {
    const choose = (made: Form["task"]): void => draft.change({ task: made });
    return <TaskDialog request={{ kind: "new", preset }} onSaved={choose} onClose={() => setMakingTask(false)} />;
  }
  return (
    <EditDialog
      title={t("title")}
      draft={{ ...draft, dirty: false }}
      submitLabel={common("save")}
      saving={save.isPending}
      onSubmit={submit}
      onClose={onClose}
    >
      <Field label={t("task")} hint={hint} error={draft.field("task").error} className="col-span-2">
        {(control) => (
          <Combobox
            {...control}
            value={task?.id ?? null}
            options={tasks.map(({ id, name }) => ({ value: id, label: name }))}
            onValueChange={(id) => draft.change({ task: tasks.find((own) => own.id === id) })}
            placeholder={t("choose")}
            searchPlaceholder={t("search")}
            emptyText={t("noMatch")}
            onSearchChange={search.setText}
            action={{ label: newTask, onSelect: () => setMakingTask(true) }}
          >
            {task?.name}
          </Combobox>
        )}
      </Field>
      <GrantChoices offered={plan.writes} chosen={grants} onChange={(chosen) => draft.change({ grants: chosen })} />
    </EditDialog>
  );
}
