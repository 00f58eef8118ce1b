"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { DialogActions } from "@/components/dialogs/dialog-actions";
import { Modal } from "@/components/dialogs/modal";
import { Form } from "@/components/form/form";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { Budget } from "@/features/usage/budget";
import type { BudgetStatus } from "@/features/usage/schema";
import { BudgetFields } from "@/features/usage/ui/budget-fields";
import { BudgetMeter } from "@/features/usage/ui/budget-meter";
import { isReadable } from "@/features/usage/ui/budget-text";
import { useProblem, useTRPC } from "@/lib/trpc";

function BudgetDialog({ saved, onClose }: { saved: Budget | null; onClose: () => void }): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const problemOf = useProblem();
  const [budget, setBudget] = useState(saved);
  const saving = useMutation(
    trpc.team.setBudget.mutationOptions({
      meta: { errorToast: false, refetch: false },
      onSuccess: (status) => {
        queryClient.setQueryData(trpc.usage.budget.queryKey(), status);
        onClose();
      },
    }),
  );

  return (
    <Modal title={t("usage.budget.title")} className="sm:top-[20dvh] sm:max-w-lg" onClose={onClose}>
      <Form
        busy={saving.isPending}
        onSubmit={() => isReadable(budget) && saving.mutate({ budget })}
        className="space-y-5 p-5"
      >
        <p className="text-muted-foreground">{t("usage.budget.explain")}</p>
        <BudgetFields
          value={budget}
          onChange={setBudget}
          defaultPeriod="month"
          error={saving.error ? problemOf(saving.error).message : undefined}
        />
        <DialogActions submitLabel={t("usage.budget.save")} />
      </Form>
    </Modal>
  );
}

export function WorkspaceBudget({ status }: { status: BudgetStatus }): ReactNode {
  const t = useTranslations("usage.budget");
  const { may } = useWorkspace();
  const [editing, setEditing] = useState(false);
  const { budget } = status;
  return (
    <section aria-label={t("title")} className="space-y-2 rounded-lg border bg-muted/40 px-4 py-3">
      <div className="flex h-7 items-center justify-between gap-3">
        <h2 className="font-semibold">{t("title")}</h2>
        {may("workspace:configure") && (
          <Button variant="outline" size="sm" onClick={() => setEditing(true)}>
            {t(budget ? "edit" : "set")}
          </Button>
        )}
      </div>
      {budget ? <BudgetMeter {...status} budget={budget} /> : <p className="text-muted-foreground">{t("none")}</p>}
      {editing && <BudgetDialog saved={budget} onClose={() => setEditing(false)} />}
    </section>
  );
}
