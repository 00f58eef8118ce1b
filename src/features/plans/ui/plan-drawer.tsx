"use client";

import { useInfiniteQuery, useQueryClient } from "@tanstack/react-query";
import { ArchiveRestoreIcon, CalendarClockIcon, ChevronRightIcon, ListChecksIcon, XIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useRef } from "react";
import { EmptyState } from "@/components/empty-state";
import { LoadMore } from "@/components/query-states";
import { PlanStateIcon } from "@/components/subtask-list";
import { Button } from "@/components/ui/button";
import { Collapsible, CollapsibleContent, CollapsibleTrigger } from "@/components/ui/collapsible";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { CurrentPlan, PlanView } from "@/features/plans/schema";
import { PlanActions } from "@/features/plans/ui/plan-actions";
import { PlanBody, PlanHeading, PlanProgress } from "@/features/plans/ui/plan-parts";
import { usePlanChange } from "@/features/plans/ui/use-plan";
import { useShortcut } from "@/lib/hooks/use-shortcut";
import { itemsOf, PAGED, useTRPC, useTRPCClient } from "@/lib/trpc";

type Saving = { onSave: (plan: PlanView) => void };

function SaveButton({ plan, onSave }: Saving & { plan: PlanView }): ReactNode {
  const t = useTranslations("plans.actions");
  if (!useWorkspace().may("task:create") || !plan.approved) return null;
  return (
    <Button size="sm" variant="outline" onClick={() => onSave(plan)}>
      <CalendarClockIcon />
      {t("save")}
    </Button>
  );
}

function EarlierPlan({ plan, startsOpen, onSave }: Saving & { plan: PlanView; startsOpen: boolean }): ReactNode {
  const t = useTranslations("plans.actions");
  const { plans } = useTRPCClient();
  const { may } = useWorkspace();
  const { change, isPending } = usePlanChange();
  const recover = (): void => change(() => plans.recover.mutate({ id: plan.conversationId, planId: plan.id }));
  return (
    <Collapsible asChild defaultOpen={startsOpen}>
      <li className="rounded-lg border">
        <CollapsibleTrigger className="group flex h-9 w-full items-center gap-2.5 rounded-lg px-3 text-left hover:bg-accent/60">
          <PlanStateIcon state={plan.state} />
          <span className="min-w-0 flex-1 truncate font-medium">{plan.name}</span>
          <ChevronRightIcon className="size-3.5 shrink-0 text-muted-foreground transition-transform group-aria-expanded:rotate-90" />
        </CollapsibleTrigger>
        <CollapsibleContent className="space-y-3 border-t p-3">
          <PlanBody plan={plan} />
          <div className="flex flex-wrap gap-2">
            <SaveButton plan={plan} onSave={onSave} />
            {may("chat") && (
              <Button size="sm" variant="outline" disabled={isPending} onClick={recover}>
                <ArchiveRestoreIcon />
                {t("recover")}
              </Button>
            )}
          </div>
        </CollapsibleContent>
      </li>
    </Collapsible>
  );
}

type PlanDrawerProps = Saving & { conversationId: string; current: CurrentPlan; onClose: () => void };

/** Stands beside the chat, so that both can be followed, or covers it where there is no room. */
export function PlanDrawer({
  conversationId: id,
  current: { plan, finished, run, isAdmin },
  onSave,
  onClose,
}: PlanDrawerProps): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const query = useInfiniteQuery(trpc.plans.earlier.infiniteQueryOptions({ id, limit: 10 }, PAGED));
  const earlier = itemsOf(query.data);
  const closeButton = useRef<HTMLButtonElement>(null);
  useShortcut("Escape", onClose);
  useEffect(() => closeButton.current?.focus(), []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the list changes when the current plan does, and isn't polled
  useEffect(() => void queryClient.invalidateQueries(trpc.plans.earlier.pathFilter()), [plan?.id, finished?.id]);

  return (
    <aside
      aria-label={t("plans.title")}
      data-plan-drawer
      className="slide-in-from-right-4 fade-in-0 flex w-full shrink-0 animate-in flex-col bg-background duration-150 max-xl:absolute max-xl:inset-y-0 max-xl:right-0 max-xl:z-20 max-xl:shadow-2xl sm:w-88 sm:border-l 2xl:w-104"
    >
      <header className="flex h-12 shrink-0 items-center border-b pr-3 pl-4">
        <h2 className="mr-auto font-semibold">{t("plans.title")}</h2>
        <Button ref={closeButton} variant="ghost" size="icon-sm" aria-label={t("common.close")} onClick={onClose}>
          <XIcon />
        </Button>
      </header>
      <div className="flex flex-1 flex-col gap-6 overflow-y-auto p-4">
        {plan && (
          <div className="space-y-3">
            <PlanHeading plan={plan} run={run} />
            <PlanBody plan={plan}>
              <PlanProgress plan={plan} />
            </PlanBody>
            <PlanActions plan={plan} run={run} isAdmin={isAdmin}>
              <SaveButton plan={plan} onSave={onSave} />
            </PlanActions>
          </div>
        )}
        {finished && (
          <div className="space-y-3">
            <PlanHeading plan={finished} run={null} />
            <PlanProgress plan={finished} />
          </div>
        )}
        {!plan && !finished && query.data && earlier.length === 0 && (
          <EmptyState
            icon={ListChecksIcon}
            title={t("plans.drawer.empty")}
            description={t("plans.drawer.howToStart")}
          />
        )}
        {!plan && !finished && earlier.length > 0 && (
          <div>
            <p className="font-medium">{t("plans.drawer.empty")}</p>
            <p className="text-muted-foreground">{t("plans.drawer.howToStart")}</p>
          </div>
        )}
        {earlier.length > 0 && (
          <section aria-label={t("plans.drawer.earlier")} className="space-y-2">
            <h3 className="text-muted-foreground text-xs">{t("plans.drawer.earlier")}</h3>
            <ul className="space-y-1.5">
              {earlier.map((item, place) => (
                <EarlierPlan
                  key={item.id}
                  plan={item}
                  startsOpen={place === 0 && item.state === "done"}
                  onSave={onSave}
                />
              ))}
            </ul>
            <LoadMore query={query} label={t("plans.drawer.more")} />
          </section>
        )}
      </div>
    </aside>
  );
}
