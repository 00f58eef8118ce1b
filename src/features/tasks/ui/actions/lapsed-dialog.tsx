"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { toast } from "sonner";
import {
  AlertDialog,
  AlertDialogAction,
  AlertDialogCancel,
  AlertDialogContent,
  AlertDialogDescription,
  AlertDialogFooter,
  AlertDialogTitle,
} from "@/components/ui/alert-dialog";
import { Button } from "@/components/ui/button";
import type { TaskView } from "@/features/tasks/schema";
import { TaskSchedule } from "@/features/tasks/ui/task-parts";
import { useReturnFocus } from "@/lib/hooks/use-return-focus";
import { useErrorToast, useTRPC } from "@/lib/trpc";

type LapsedDialogProps = { task: TaskView; onChooseTime: () => void; onClose: () => void };

/** For resuming a task whose time passed while it was paused. */
export function LapsedDialog({ task, onChooseTime, onClose }: LapsedDialogProps): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const returnFocus = useReturnFocus();
  const run = useMutation(
    trpc.tasks.resume.mutationOptions({
      onSuccess: () => {
        toast.success(t("tasks.run.done", { name: task.name }));
        return queryClient.invalidateQueries();
      },
      onError: useErrorToast(),
    }),
  );
  return (
    <AlertDialog open onOpenChange={onClose}>
      <AlertDialogContent onCloseAutoFocus={returnFocus}>
        <AlertDialogTitle>{t("tasks.lapsed.title", { name: task.name })}</AlertDialogTitle>
        <AlertDialogDescription>{t("tasks.lapsed.description")}</AlertDialogDescription>
        <p className="rounded-md bg-muted px-3 py-2">
          <TaskSchedule schedule={task.schedule} />
        </p>
        <AlertDialogFooter>
          <AlertDialogCancel>{t("common.cancel")}</AlertDialogCancel>
          <Button variant="outline" onClick={onChooseTime}>
            {t("tasks.lapsed.chooseTime")}
          </Button>
          <AlertDialogAction onClick={() => run.mutate({ id: task.id, runNow: true })}>
            {t("tasks.actions.run")}
          </AlertDialogAction>
        </AlertDialogFooter>
      </AlertDialogContent>
    </AlertDialog>
  );
}
