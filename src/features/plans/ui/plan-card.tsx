"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { CurrentPlan } from "@/features/plans/schema";
import { PlanActions } from "@/features/plans/ui/plan-actions";
import { type CurrentProps, PlanBody, PlanHeading, PlanProgress } from "@/features/plans/ui/plan-parts";
import { usePlanChange } from "@/features/plans/ui/use-plan";
import { useTRPCClient } from "@/lib/trpc";

const CARD = "max-w-lg space-y-3 rounded-xl border p-3.5 shadow-xs";

type PlanCardProps = CurrentProps & { isAdmin: boolean; onShow: () => void };

/** The current plan at the foot of a chat: whole while it awaits approval, and only its progress after that. */
export function PlanCard({ plan, run, isAdmin, onShow }: PlanCardProps): ReactNode {
  const t = useTranslations("plans");
  const underWay = plan.approved && plan.subtasks.find(({ state }) => state === "in_progress");
  return (
    <section aria-label={t("card")} className={CARD}>
      <PlanHeading plan={plan} run={run} />
      {underWay && <p className="truncate text-muted-foreground">{underWay.name}</p>}
      {plan.approved ? <PlanProgress plan={plan} /> : <PlanBody plan={plan} />}
      <PlanActions plan={plan} run={run} isAdmin={isAdmin}>
        {plan.approved && (
          <Button size="sm" variant="outline" onClick={onShow}>
            {t("actions.show")}
          </Button>
        )}
      </PlanActions>
    </section>
  );
}

/** Says why the agent's tools are refused, while a plan is asked for and not made. */
export function PlanRequestCard({ id, current }: { id: string; current: CurrentPlan }): ReactNode {
  const t = useTranslations("plans");
  const { chat } = useTRPCClient();
  const { may, userId } = useWorkspace();
  const { change, isPending } = usePlanChange();
  const cancel = (): void => change(() => chat.send.mutate({ id, text: t("said.cancel") }));
  return (
    <section aria-label={t("requested.title")} className={CARD}>
      <div className="space-y-0.5">
        <h3 className="font-semibold text-sm">{t("requested.title")}</h3>
        <p className="text-muted-foreground">{t("requested.description")}</p>
      </div>
      {may("chat") && (current.isAdmin || current.requestedBy === userId) && (
        <Button size="sm" variant="outline" disabled={isPending} onClick={cancel}>
          {t("actions.cancel")}
        </Button>
      )}
    </section>
  );
}
