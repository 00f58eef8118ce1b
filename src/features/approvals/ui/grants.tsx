"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Fact } from "@/components/facts";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { GrantLabel } from "@/features/approvals/ui/grant-label";
import { useTRPC } from "@/lib/trpc";

/** What a task may do without asking, as one of its facts. Nothing if it has no grant. */
export function GrantsFact({ taskId, ownerId }: { taskId: string; ownerId: string }): ReactNode {
  const t = useTranslations("approvals.grants");
  const trpc = useTRPC();
  const mayRevoke = useWorkspace().may("task:pause", ownerId);
  const { data: grants = [] } = useQuery(trpc.approvals.grants.queryOptions({ taskId }));
  const revoke = useMutation(trpc.approvals.revokeGrant.mutationOptions());
  if (grants.length === 0) return null;

  return (
    <Fact label={t("label")}>
      <ul aria-label={t("label")} className="space-y-1">
        {grants.map(({ id, tool, scope }) => (
          <li key={id} className="flex flex-wrap items-baseline gap-x-2">
            <GrantLabel tool={tool} scope={scope} />
            {mayRevoke && (
              <Button variant="link" className="h-auto px-0" onClick={() => revoke.mutate({ id })}>
                {t("revoke")}
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Fact>
  );
}
