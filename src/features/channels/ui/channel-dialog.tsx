"use client";

import { useMutation } from "@tanstack/react-query";
import { ChevronRightIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useId, useState } from "react";
import { toast } from "sonner";
import { EditDialog } from "@/components/dialogs/edit-dialog";
import { Field } from "@/components/form/field";
import { TextField } from "@/components/form/text-field";
import { useEditForm } from "@/components/form/use-edit-form";
import { Markdown } from "@/components/markdown";
import { Label } from "@/components/ui/label";
import { Switch } from "@/components/ui/switch";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { AgentPicker } from "@/features/agents/ui/agent-picker";
import type { ChannelKind, ChannelView } from "@/features/channels/schema";
import { SettingField } from "@/features/channels/ui/setting-field";
import { useTRPCClient } from "@/lib/trpc";

/** Flat, as the API takes it, so that an error's field names one of its keys. */
type Form = Record<string, string | null> & { name: string; agentId: string };

function toForm({ fields, guide }: ChannelKind, channel?: ChannelView): Form {
  const settings = fields.map(({ name, options }) => [name, channel?.setup?.settings[name] ?? options?.[0] ?? ""]);
  return { ...Object.fromEntries(settings), name: channel?.name ?? guide.name, agentId: channel?.agentId ?? "default" };
}

type ChannelDialogProps = { kind: ChannelKind; channel?: ChannelView; onClose: () => void };

export function ChannelDialog({ kind, channel, onClose }: ChannelDialogProps): ReactNode {
  const t = useTranslations("channels");
  const tCommon = useTranslations("common");
  const mayShare = useWorkspace().may("channels:share");
  const client = useTRPCClient().channels;
  const sharedId = useId();
  const [shared, setShared] = useState(mayShare);
  const draft = useEditForm(toForm(kind, channel));
  const { form } = draft;
  const isStored = (name: string): boolean => channel?.setup?.secrets.includes(name) ?? false;
  // Another mode's secret stays in sight while it is stored, so that it can be removed.
  const settings = kind.fields
    .filter(({ name, forMode }) => !forMode || forMode === form.mode || isStored(name))
    .map((field) => (field.forMode ? { ...field, optional: field.forMode !== form.mode } : field));
  const save = useMutation({
    meta: { refetch: "first" },
    mutationFn() {
      const input = { ...form, agentId: kind.twoWay ? form.agentId : undefined };
      return channel
        ? client.update.mutate({ ...input, id: channel.id })
        : client.create.mutate({ ...input, kind: kind.kind, shared });
    },
    onSuccess({ name }) {
      toast.success(t("saved", { name }));
      onClose();
    },
    onError: draft.onError,
  });

  return (
    <EditDialog
      title={channel ? t("edit", { kind: kind.guide.name }) : t("addKind", { kind: kind.guide.name })}
      draft={draft}
      submitLabel={channel ? tCommon("save") : t("add")}
      saving={save.isPending}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <Steps steps={kind.guide.steps} open={!channel} />
      <TextField {...draft.field("name")} label={tCommon("name")} className="col-span-2" />
      {settings.map((setting) => (
        <SettingField
          key={setting.name}
          setting={setting}
          guide={kind.guide}
          {...draft.field(setting.name)}
          isStored={isStored(setting.name)}
        />
      ))}
      {kind.twoWay && (
        <Field label={t("agent")} error={draft.field("agentId").error} className="col-span-2">
          {({ id }) => (
            <AgentPicker
              id={id}
              className="w-full"
              value={form.agentId}
              onChange={(agentId) => draft.change({ agentId })}
            />
          )}
        </Field>
      )}
      {!channel && !kind.twoWay && mayShare && (
        <div className="col-span-2 flex items-start gap-2.5">
          <Switch id={sharedId} checked={shared} onCheckedChange={setShared} />
          <div className="grid gap-1">
            <Label htmlFor={sharedId}>{t("shared")}</Label>
            <p className="text-muted-foreground text-xs">{t("sharedHint")}</p>
          </div>
        </div>
      )}
    </EditDialog>
  );
}

function Steps({ steps, open }: { steps: string[]; open: boolean }): ReactNode {
  const t = useTranslations("channels");
  return (
    <details open={open} className="group col-span-2 rounded-lg border bg-muted/30">
      <summary className="flex cursor-pointer list-none items-center gap-1.5 rounded-lg px-3 py-2 font-medium [&::-webkit-details-marker]:hidden">
        <ChevronRightIcon className="size-3.5 text-muted-foreground transition-transform group-open:rotate-90" />
        {t("steps")}
      </summary>
      <ol className="list-decimal space-y-1.5 pr-3 pb-3 pl-8 marker:text-muted-foreground">
        {steps.map((step) => (
          <li key={step}>
            <Markdown text={step} className="text-sm" />
          </li>
        ))}
      </ol>
    </details>
  );
}
