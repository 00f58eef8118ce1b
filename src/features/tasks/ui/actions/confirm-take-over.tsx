"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect } from "react";
import { toast } from "sonner";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import type { TaskView } from "@/features/tasks/schema";
import { useErrorToast, useTRPC } from "@/lib/trpc";

export function ConfirmTakeOver({ task, onClose }: { task: TaskView; onClose: () => void }): ReactNode {
  const t = useTranslations("tasks");
  const trpc = useTRPC();
  const showError = useErrorToast();
  const { data, error } = useQuery(trpc.tasks.takeOverPreview.queryOptions({ id: task.id }, { gcTime: 0 }));
  const takeOver = useMutation(
    trpc.tasks.takeOver.mutationOptions({ onSuccess: () => toast.success(t("takeOver.done", { name: task.name })) }),
  );
  useEffect(() => {
    if (!error) return;
    showError(error);
    onClose();
  }, [error, showError, onClose]);

  // The question can't be answered without its warning.
  if (!data) return null;
  return (
    <ConfirmDialog
      title={t("takeOver.title", { name: task.name })}
      description={t("takeOver.description", { owner: task.owner.name })}
      confirmLabel={t("actions.takeOver")}
      onConfirm={() => takeOver.mutate({ id: task.id })}
      onClose={onClose}
    >
      {data.dropped.length === 0 ? (
        <p className="text-muted-foreground">{t("takeOver.keepsAll")}</p>
      ) : (
        <div className="rounded-lg border bg-muted/40 px-3 py-2.5">
          <p className="font-medium">{t("takeOver.loses")}</p>
          <ul className="mt-1.5 list-disc space-y-1 pl-4 text-muted-foreground">
            {data.dropped.map((loss) => (
              <li key={loss}>{t(`takeOver.losses.${loss}`, { owner: task.owner.name })}</li>
            ))}
          </ul>
        </div>
      )}
    </ConfirmDialog>
  );
}
