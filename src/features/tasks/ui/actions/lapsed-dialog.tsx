"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { Button } from "@/components/ui/button";
import type { TaskView } from "@/features/tasks/schema";
import { TaskSchedule } from "@/features/tasks/ui/task-parts";
import { useTRPC } from "@/lib/trpc";

type LapsedDialogProps = { task: TaskView; onChooseTime: () => void; onClose: () => void };

/** For resuming a task whose time passed while it was paused. */
export function LapsedDialog({ task, onChooseTime, onClose }: LapsedDialogProps): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const run = useMutation(
    trpc.tasks.resume.mutationOptions({ onSuccess: () => toast.success(t("tasks.run.done", { name: task.name })) }),
  );
  return (
    <ConfirmDialog
      title={t("tasks.lapsed.title", { name: task.name })}
      description={t("tasks.lapsed.description")}
      confirmLabel={t("tasks.actions.run")}
      otherAction={
        <Button variant="outline" onClick={onChooseTime}>
          {t("tasks.lapsed.chooseTime")}
        </Button>
      }
      onConfirm={() => run.mutate({ id: task.id, runNow: true })}
      onClose={onClose}
    >
      <p className="rounded-md bg-muted px-3 py-2">
        <TaskSchedule schedule={task.schedule} />
      </p>
    </ConfirmDialog>
  );
}
