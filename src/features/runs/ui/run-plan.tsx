"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { BookmarkIcon, StepForwardIcon } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { SubtaskList } from "@/components/subtask-list";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { type Grant, GrantChoices } from "@/features/approvals/ui/grant-choices";
import type { RunView } from "@/features/runs/schema";
import { useTRPC } from "@/lib/trpc";

/** The plan that a run worked on, and the ways on from it. Nothing if it had none. */
export function RunPlan({ run: { id, type, taskId, conversationId, reasonCode } }: { run: RunView }): ReactNode {
  const t = useTranslations("plans");
  const common = useTranslations("common");
  const trpc = useTRPC();
  const { pathTo } = useWorkspace();
  const [isSaving, setSaving] = useState(false);
  const [grants, setGrants] = useState<Grant[]>([]);
  const { data } = useQuery(
    trpc.plans.ofRun.queryOptions({ id }, { enabled: type === "agent" && conversationId !== null }),
  );
  const resume = useMutation(trpc.plans.resume.mutationOptions({ onSuccess: () => toast.success(t("run.resumed")) }));
  const save = useMutation(trpc.plans.save.mutationOptions({ onSuccess: () => toast.success(t("saving.done")) }));
  // A request for approval shows the plan itself.
  if (!data?.plan || reasonCode === "planNeedsApproval") return null;

  const { plan, mayResume, maySave, resumedIn } = data;
  const number = plan.subtasks.findIndex(({ state }) => state === "todo" || state === "in_progress") + 1;
  return (
    <section aria-label={t("title")} className="space-y-3 rounded-lg border p-3 text-sm normal-nums">
      <h3 className="wrap-anywhere font-semibold">{plan.name}</h3>
      <SubtaskList subtasks={plan.subtasks} />
      {mayResume && (
        <Button size="sm" disabled={resume.isPending} onClick={() => resume.mutate({ id })}>
          <StepForwardIcon />
          {number > 0 ? t("run.resume", { number }) : t("run.finish")}
        </Button>
      )}
      {maySave && (
        <Button size="sm" variant="outline" disabled={save.isPending} onClick={() => setSaving(true)}>
          <BookmarkIcon />
          {t("run.save")}
        </Button>
      )}
      {isSaving && taskId && (
        <ConfirmDialog
          title={t("saving.title")}
          description={t("saving.description")}
          confirmLabel={common("save")}
          onConfirm={() => save.mutate({ id: taskId, conversationId: plan.conversationId, planId: plan.id, grants })}
          onClose={() => setSaving(false)}
        >
          <GrantChoices offered={plan.writes} chosen={grants} onChange={setGrants} />
        </ConfirmDialog>
      )}
      {resumedIn && (
        <Link href={pathTo("runs", resumedIn)} className="block w-fit text-primary underline-offset-4 hover:underline">
          {t("run.resumedIn")}
        </Link>
      )}
    </section>
  );
}
