"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import dynamic from "next/dynamic";
import { useParams, useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { createContext, type ReactNode, use, useState } from "react";
import { toast } from "sonner";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import type { TaskView } from "@/features/tasks/schema";
import { ConfirmDeleteTasks } from "@/features/tasks/ui/actions/confirm-delete-tasks";
import type { FormRequest } from "@/features/tasks/ui/form/values";
import { useTasksPath } from "@/features/tasks/ui/list/use-task-filters";
import { useTRPC } from "@/lib/trpc";

// The dialog brings the schedule builder and its date libraries, which would double the list's JavaScript.
const TaskDialog = dynamic(async () => (await import("@/features/tasks/ui/form/task-dialog")).TaskDialog, {
  loading: () => null,
});

const TemplateDialog = dynamic(async () => (await import("@/features/tasks/ui/template-gallery")).TemplateDialog, {
  loading: () => null,
});

const LapsedDialog = dynamic(async () => (await import("./lapsed-dialog")).LapsedDialog, { loading: () => null });

const ConfirmTakeOver = dynamic(async () => (await import("./confirm-take-over")).ConfirmTakeOver, {
  loading: () => null,
});

type TaskAction =
  | FormRequest
  | { kind: "templates" }
  | { kind: "run"; task: TaskView }
  | { kind: "lapsed"; task: TaskView }
  | { kind: "delete"; task: TaskView }
  | { kind: "takeOver"; task: TaskView };
type ConfirmProps = { task: TaskView; onClose: () => void };

const TaskActionsContext = createContext<((action: TaskAction) => void) | null>(null);

/** Opens the dialog for an action on a task. */
export function useTaskAction(): (action: TaskAction) => void {
  const begin = use(TaskActionsContext);
  if (!begin) throw new Error("useTaskAction needs a TaskActionsProvider above it.");
  return begin;
}

export function useOpenTaskId(): string | undefined {
  return useParams<{ taskId?: string }>().taskId;
}

function ConfirmRun({ task, onClose }: ConfirmProps): ReactNode {
  const t = useTranslations("tasks");
  const trpc = useTRPC();
  const run = useMutation(
    trpc.tasks.run.mutationOptions({ onSuccess: () => toast.success(t("run.done", { name: task.name })) }),
  );
  return (
    <ConfirmDialog
      title={t("run.title", { name: task.name })}
      description={t("run.description")}
      confirmLabel={t("actions.run")}
      onConfirm={() => run.mutate({ id: task.id })}
      onClose={onClose}
    />
  );
}

function ConfirmDelete({ task, onClose }: ConfirmProps): ReactNode {
  const t = useTranslations("tasks");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const router = useRouter();
  const listPath = useTasksPath();
  const isOpen = useOpenTaskId() === task.id;
  const remove = useMutation(
    trpc.tasks.delete.mutationOptions({
      meta: { refetch: false },
      onSuccess: () => {
        if (isOpen) router.replace(listPath);
        toast.success(t("delete.done", { name: task.name }));
        return queryClient.invalidateQueries(trpc.tasks.list.pathFilter());
      },
    }),
  );
  return (
    <ConfirmDeleteTasks
      tasks={[task]}
      title={t("delete.title", { name: task.name })}
      description={t("delete.description")}
      onConfirm={(choice) => remove.mutate({ id: task.id, ...choice })}
      onClose={onClose}
    />
  );
}

function ActionDialog({ action, onClose }: { action: TaskAction; onClose: () => void }): ReactNode {
  const begin = useTaskAction();
  if (action.kind === "templates")
    return <TemplateDialog onChoose={(preset) => begin({ kind: "new", preset })} onClose={onClose} />;
  if (action.kind === "run") return <ConfirmRun task={action.task} onClose={onClose} />;
  if (action.kind === "lapsed") {
    const { task } = action;
    return (
      <LapsedDialog task={task} onChooseTime={() => begin({ kind: "edit", task, resumes: true })} onClose={onClose} />
    );
  }
  if (action.kind === "takeOver") return <ConfirmTakeOver task={action.task} onClose={onClose} />;
  if (action.kind === "delete") return <ConfirmDelete task={action.task} onClose={onClose} />;
  return <TaskDialog request={action} onClose={onClose} />;
}

export function TaskActionsProvider({ children }: { children: ReactNode }): ReactNode {
  const [action, setAction] = useState<TaskAction | null>(null);
  return (
    <TaskActionsContext value={setAction}>
      {children}
      {action && <ActionDialog action={action} onClose={() => setAction(null)} />}
    </TaskActionsContext>
  );
}
