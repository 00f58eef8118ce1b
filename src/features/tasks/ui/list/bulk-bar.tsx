"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type LucideIcon, PauseIcon, PlayIcon, Trash2Icon, UserRoundCheckIcon, XIcon } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { BULK_ACTIONS, MAX_BULK_TASKS } from "@/features/tasks/options";
import type { BulkAction, BulkResult, TaskView } from "@/features/tasks/schema";
import { ConfirmDeleteTasks } from "@/features/tasks/ui/actions/confirm-delete-tasks";
import { useOpenTaskId } from "@/features/tasks/ui/actions/task-actions";
import { useTasksPath } from "@/features/tasks/ui/list/use-task-filters";
import { useShortcut } from "@/lib/hooks/use-shortcut";
import { useTRPC, useTRPCClient } from "@/lib/trpc";

const ICONS: Record<BulkAction, LucideIcon> = {
  pause: PauseIcon,
  resume: PlayIcon,
  takeOver: UserRoundCheckIcon,
  delete: Trash2Icon,
};

/** Long enough to read why some tasks did not change. */
const REASONS_MS = 12_000;

type BulkRequest = { action: BulkAction; tasks: TaskView[]; keepDeliveries?: boolean };

function useReport(): (request: BulkRequest, result: BulkResult) => void {
  const t = useTranslations("tasks.bulk");
  return ({ action, tasks }, { changed, unchanged }) => {
    const title = changed > 0 ? t(`done.${action}`, { count: changed }) : t("none");
    if (unchanged.length === 0) return void toast.success(title);
    const description = [...new Set(unchanged.map(({ reason }) => reason))].map((reason) => {
      const alike = unchanged.filter((task) => task.reason === reason);
      const name = tasks.find(({ id }) => id === alike[0]?.id)?.name ?? "";
      return (
        <p key={reason} className="wrap-anywhere text-muted-foreground">
          {t("unchanged", { name, others: alike.length - 1, reason })}
        </p>
      );
    });
    toast.warning(title, { description, duration: REASONS_MS });
  };
}

/** Sends a change. It belongs to the list, since the bar goes as soon as the changed rows do. */
export function useBulkChange(onDone: () => void): { send: (request: BulkRequest) => void; busy: boolean } {
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const router = useRouter();
  const listPath = useTasksPath();
  const openId = useOpenTaskId();
  const report = useReport();
  const { mutate, isPending } = useMutation({
    meta: { refetch: false },
    mutationFn: ({ tasks, ...request }: BulkRequest) =>
      client.tasks.bulk.mutate({ ...request, ids: tasks.map(({ id }) => id) }),
    onSuccess: async (result, request) => {
      const hasOpen = (tasks: { id: string }[]): boolean => tasks.some(({ id }) => id === openId);
      if (request.action === "delete" && hasOpen(request.tasks) && !hasOpen(result.unchanged)) router.replace(listPath);
      await queryClient.invalidateQueries(trpc.tasks.pathFilter());
      report(request, result);
      onDone();
    },
  });
  return { send: mutate, busy: isPending };
}

type BulkBarProps = ReturnType<typeof useBulkChange> & { tasks: TaskView[]; onClear: () => void };

export function BulkBar({ tasks, send, busy, onClear }: BulkBarProps): ReactNode {
  const t = useTranslations("tasks");
  const { may } = useWorkspace();
  const [asking, setAsking] = useState<"delete" | "takeOver" | null>(null);
  useShortcut("Escape", onClear);
  const count = tasks.length;
  const mayTakeOver = tasks.some((task) => may("task:takeOver", task.owner.id));

  function begin(action: BulkAction): void {
    if (busy) return;
    if (count > MAX_BULK_TASKS) toast.error(t("bulk.tooMany", { limit: MAX_BULK_TASKS }));
    else if (action === "delete" || action === "takeOver") setAsking(action);
    else send({ action, tasks });
  }

  return (
    <>
      <p role="status" className="mr-2 truncate pl-2 font-medium tabular-nums @max-lg:mr-auto">
        {t("bulk.selected", { count })}
      </p>
      {BULK_ACTIONS.filter((action) => action !== "takeOver" || mayTakeOver).map((action) => {
        const Icon = ICONS[action];
        return (
          <Button
            key={action}
            variant="outline"
            size="sm"
            title={t(`actions.${action}`)}
            aria-disabled={busy}
            className="aria-disabled:opacity-50"
            onClick={() => begin(action)}
          >
            <Icon />
            <span className="@max-lg:sr-only">{t(`actions.${action}`)}</span>
          </Button>
        );
      })}
      <Button variant="ghost" size="icon-sm" className="@lg:ml-auto" aria-label={t("bulk.clear")} onClick={onClear}>
        <XIcon />
      </Button>
      {asking === "delete" && (
        <ConfirmDeleteTasks
          tasks={tasks}
          title={t("bulk.confirm.delete.title", { count })}
          description={t("bulk.confirm.delete.description")}
          onConfirm={(choice) => send({ action: asking, tasks, ...choice })}
          onClose={() => setAsking(null)}
        />
      )}
      {asking === "takeOver" && (
        <ConfirmDialog
          title={t(`bulk.confirm.${asking}.title`, { count })}
          description={t(`bulk.confirm.${asking}.description`)}
          confirmLabel={t(`actions.${asking}`)}
          onConfirm={() => send({ action: asking, tasks })}
          onClose={() => setAsking(null)}
        />
      )}
    </>
  );
}
