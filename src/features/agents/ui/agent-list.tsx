"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { BotIcon, PlusIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { QueryFallback } from "@/components/query-states";
import { EditableRow } from "@/components/settings/editable-row";
import { SettingsSection } from "@/components/settings/settings-section";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { AgentUse, AgentView } from "@/features/agents/schema";
import { AgentDialog } from "@/features/agents/ui/agent-dialog";
import { useToolsets } from "@/features/agents/ui/toolset-switches";
import { useErrorToast, useTRPC, useTRPCClient } from "@/lib/trpc";

export function AgentList(): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const client = useTRPCClient();
  const onError = useErrorToast();
  const mayManage = useWorkspace().may("agents:manage");
  const query = useQuery(trpc.agents.list.queryOptions({ limit: 1000 }));
  const toolsets = useToolsets();
  const remove = useMutation(
    trpc.agents.delete.mutationOptions({ onSuccess: ({ name }) => toast.success(t("agents.deleted", { name })) }),
  );
  const [opened, setOpened] = useState<{ agent?: AgentView } | null>(null);
  const [deleting, setDeleting] = useState<(AgentView & AgentUse) | null>(null);

  function summaryOf({ modelName, fallbackModelName, disabledToolsets, plan }: AgentView): string {
    const count = toolsets.filter(({ id }) => !disabledToolsets.includes(id)).length;
    return [
      modelName ?? t("agents.noModel"),
      fallbackModelName && t("agents.fallsBackTo", { name: fallbackModelName }),
      count === toolsets.length ? t("agents.allTools") : t("agents.someTools", { count, total: toolsets.length }),
      plan.enabled && t("agents.plan.enabled"),
    ]
      .filter(Boolean)
      .join(" · ");
  }

  function askToDelete(agent: AgentView): void {
    client.agents.use.query({ id: agent.id }).then((use) => setDeleting({ ...agent, ...use }), onError);
  }

  const add = (
    <Button onClick={() => setOpened({})}>
      <PlusIcon />
      {t("agents.new")}
    </Button>
  );
  return (
    <SettingsSection title={t("agents.title")} description={t("agents.description")} action={mayManage && add}>
      {query.data ? (
        <ul className="divide-y rounded-lg border">
          {query.data.items.toReversed().map((agent) => (
            <EditableRow
              key={agent.id}
              icon={BotIcon}
              name={agent.name}
              summary={summaryOf(agent)}
              onOpen={() => setOpened({ agent })}
              onDelete={mayManage && !agent.isDefault ? () => askToDelete(agent) : undefined}
            />
          ))}
        </ul>
      ) : (
        <QueryFallback query={query} />
      )}
      {opened && <AgentDialog agent={opened.agent} onClose={() => setOpened(null)} />}
      {deleting && (
        <ConfirmDialog
          destructive
          title={t("agents.deleteTitle", { name: deleting.name })}
          description={t("agents.deleteDescription", { conversations: deleting.conversations, tasks: deleting.tasks })}
          confirmLabel={t("common.delete")}
          onConfirm={() => remove.mutate({ id: deleting.id })}
          onClose={() => setDeleting(null)}
        />
      )}
    </SettingsSection>
  );
}
