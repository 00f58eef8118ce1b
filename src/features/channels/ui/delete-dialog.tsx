"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { Notice } from "@/components/notice";
import type { ChannelView } from "@/features/channels/schema";
import { useProblem, useTRPC } from "@/lib/trpc";

/** Opens once it knows which tasks and members use the channel. */
export function DeleteDialog({ channel, onClose }: { channel: ChannelView; onClose: () => void }): ReactNode {
  const { id, name } = channel;
  const t = useTranslations("channels.delete");
  const confirmLabel = useTranslations("common")("delete");
  const format = useFormatter();
  const trpc = useTRPC();
  const problemOf = useProblem();
  const { data: use, error } = useQuery(trpc.channels.use.queryOptions({ id }, { gcTime: 0 }));
  const remove = useMutation(
    trpc.channels.delete.mutationOptions({ onSuccess: () => toast.success(t("done", { name })) }),
  );
  if (!use && !error) return null;

  const effects = (["inChats", "sending", "alerting"] as const).flatMap((way) => {
    const { count = 0, names = [] } = use?.[way] ?? {};
    const listed = format.list(
      count > names.length ? [...names, t(way === "alerting" ? "otherMembers" : "others")] : names,
    );
    return count > 0 ? t(way, { count, names: listed }) : [];
  });
  return (
    <ConfirmDialog
      destructive
      title={t("title", { name })}
      description={error ? problemOf(error).message : `${effects.length > 0 ? "" : t("unused")} ${t("credentials")}`}
      confirmLabel={confirmLabel}
      onConfirm={() => remove.mutate({ id })}
      onClose={onClose}
    >
      {effects.map((effect) => (
        <Notice key={effect} tone="warning">
          {effect}
        </Notice>
      ))}
    </ConfirmDialog>
  );
}
