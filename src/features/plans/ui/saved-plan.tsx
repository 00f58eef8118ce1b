"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronRightIcon, ListChecksIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/dialogs/confirm-button";
import { SubtaskList } from "@/components/subtask-list";
import { Collapsible, CollapsibleContent, CollapsibleTrigger } from "@/components/ui/collapsible";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { useTRPC } from "@/lib/trpc";

/** The plan that each of a task's runs carries out. Nothing if it has none. */
export function SavedPlan({ taskId: id, ownerId }: { taskId: string; ownerId: string }): ReactNode {
  const t = useTranslations("plans.saved");
  const trpc = useTRPC();
  const mayRemove = useWorkspace().may("task:edit", ownerId);
  const saved = useQuery(trpc.plans.saved.queryOptions({ id })).data?.plan;
  const remove = useMutation(trpc.plans.removeSaved.mutationOptions());
  if (!saved) return null;

  const { outline, subtaskCount: count } = saved;
  return (
    <section aria-label={t("title")} className="rounded-lg border">
      <Collapsible disabled={!outline}>
        <CollapsibleTrigger className="group flex w-full items-center gap-2.5 rounded-lg px-3 py-2 text-left enabled:hover:bg-accent/60">
          <ListChecksIcon className="size-4 shrink-0 text-muted-foreground" />
          <span className="wrap-anywhere min-w-0 flex-1">
            <span className="block font-medium">{outline?.name ?? t("title")}</span>
            <span className="block text-muted-foreground text-xs">{t("summary", { count })}</span>
          </span>
          <ChevronRightIcon className="size-3.5 shrink-0 text-muted-foreground transition-transform group-disabled:hidden group-aria-expanded:rotate-90" />
        </CollapsibleTrigger>
        <CollapsibleContent className="space-y-3 border-t p-3">
          <SubtaskList subtasks={outline?.subtasks ?? []} />
          {mayRemove && (
            <ConfirmButton
              size="sm"
              dialog={{
                destructive: true,
                title: t("removeTitle"),
                description: t("removeDescription"),
                confirmLabel: t("remove"),
              }}
              onConfirm={() => remove.mutate({ id })}
            >
              {t("remove")}
            </ConfirmButton>
          )}
        </CollapsibleContent>
      </Collapsible>
    </section>
  );
}
