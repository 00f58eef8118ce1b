"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { CpuIcon, PlusIcon } from "lucide-react";
import { useFormatter, useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { EmptyState } from "@/components/empty-state";
import { QueryFallback } from "@/components/query-states";
import { EditableRow } from "@/components/settings/editable-row";
import { SettingsSection } from "@/components/settings/settings-section";
import { TestStatus } from "@/components/settings/test-status";
import { Button } from "@/components/ui/button";
import { presetOf } from "@/features/agents/presets";
import type { ModelView } from "@/features/agents/schema";
import { useAgents } from "@/features/agents/ui/agent-picker";
import { ModelDialog } from "@/features/agents/ui/model-dialog";
import { useTRPC } from "@/lib/trpc";

export function ModelList(): ReactNode {
  const t = useTranslations("agents.models");
  const trpc = useTRPC();
  const query = useQuery(trpc.agents.models.list.queryOptions({ limit: 1000 }));
  const instanceModel = useQuery(trpc.agents.models.status.queryOptions()).data?.instanceModelName;
  const [adding, setAdding] = useState(false);
  const models = query.data?.items.toReversed();

  const add = (
    <Button onClick={() => setAdding(true)}>
      <PlusIcon />
      {t("add")}
    </Button>
  );
  return (
    <SettingsSection title={t("title")} description={t("description")} action={models && add}>
      {!models && <QueryFallback query={query} />}
      {models?.length === 0 && (
        <div className="rounded-lg border border-dashed">
          <EmptyState icon={CpuIcon} title={t("empty")} description={t("emptyDescription")} />
        </div>
      )}
      {models && models.length > 0 && (
        <ul className="divide-y rounded-lg border">
          {models.map((model) => (
            <ModelRow key={model.id} model={model} />
          ))}
        </ul>
      )}
      {instanceModel && <p className="text-muted-foreground text-xs">{t("instance", { name: instanceModel })}</p>}
      {adding && <ModelDialog onClose={() => setAdding(false)} />}
    </SettingsSection>
  );
}

function ModelRow({ model }: { model: ModelView }): ReactNode {
  const { id, name, provider, modelName, baseUrl, contextTokens: tokens } = model;
  const t = useTranslations();
  const format = useFormatter();
  const trpc = useTRPC();
  const test = useMutation(trpc.agents.models.test.mutationOptions({ meta: { refetch: false } }));
  const remove = useMutation(
    trpc.agents.models.delete.mutationOptions({
      onSuccess: ({ name }) => toast.success(t("agents.deleted", { name })),
    }),
  );
  const users = useAgents().filter((agent) => agent.modelId === id || agent.fallbackModelId === id);
  const [open, setOpen] = useState<"edit" | "delete" | null>(null);

  const testButton = (
    <Button
      variant="outline"
      size="sm"
      aria-label={t("agents.test.named", { name })}
      onClick={() => test.isPending || test.mutate({ id, provider, modelName, baseUrl })}
    >
      {t("agents.test.button")}
    </Button>
  );
  return (
    <EditableRow
      icon={CpuIcon}
      name={name}
      summary={t("agents.models.summary", {
        provider: t(`agents.models.presets.${presetOf(model)}`),
        model: modelName,
        tokens,
      })}
      action={testButton}
      onOpen={() => {
        test.reset();
        setOpen("edit");
      }}
      onDelete={() => setOpen("delete")}
    >
      <TestStatus test={test} className="px-2 pt-1 pb-1.5 sm:pl-13" />
      {open === "edit" && <ModelDialog model={model} onClose={() => setOpen(null)} />}
      {open === "delete" && (
        <ConfirmDialog
          destructive
          title={t("agents.deleteTitle", { name })}
          description={
            users.length > 0
              ? t("agents.models.deleteUsed", { agents: format.list(users.map((agent) => agent.name)) })
              : t("agents.models.deleteUnused")
          }
          confirmLabel={t("common.delete")}
          onConfirm={() => remove.mutate({ id })}
          onClose={() => setOpen(null)}
        />
      )}
    </EditableRow>
  );
}
