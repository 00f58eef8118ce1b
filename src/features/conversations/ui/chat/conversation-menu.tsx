"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { PencilIcon, Trash2Icon } from "lucide-react";
import { useRouter } from "next/navigation";
import { useFormatter, useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { NameDialog } from "@/components/dialogs/name-dialog";
import { MoreMenu } from "@/components/menus/more-menu";
import { DropdownMenuItem } from "@/components/ui/dropdown-menu";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { TaskNames } from "@/features/channels/schema";
import type { ConversationView } from "@/features/conversations/schema";
import { useErrorToast, useTRPC, useTRPCClient } from "@/lib/trpc";

export function ConversationMenu({
  conversation: { id, title, creatorId },
}: {
  conversation: ConversationView;
}): ReactNode {
  const t = useTranslations();
  const format = useFormatter();
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const router = useRouter();
  const showError = useErrorToast();
  const { may, pathTo } = useWorkspace();
  const [renaming, setRenaming] = useState(false);
  // Loaded before the question is asked, so that it can't be answered without its warning.
  const [atStake, setAtStake] = useState<TaskNames | null>(null);

  const rename = useMutation(trpc.conversations.update.mutationOptions({ meta: { errorToast: false } }));
  const remove = useMutation(
    trpc.conversations.delete.mutationOptions({
      meta: { refetch: false },
      onSuccess: ({ pausedTasks }) => {
        router.replace(pathTo("conversations"));
        toast.success(t("conversations.delete.done", { count: pausedTasks }));
        return queryClient.invalidateQueries(trpc.conversations.pathFilter());
      },
    }),
  );

  return (
    <>
      <MoreMenu label={t("conversations.actions")}>
        {may("conversation:manage", creatorId) && (
          <DropdownMenuItem onSelect={() => setRenaming(true)}>
            <PencilIcon />
            {t("common.rename")}
          </DropdownMenuItem>
        )}
        <DropdownMenuItem onSelect={() => client.conversations.fixedTasks.query({ id }).then(setAtStake, showError)}>
          <Trash2Icon />
          {t("common.delete")}
        </DropdownMenuItem>
      </MoreMenu>
      {renaming && (
        <NameDialog
          title={t("conversations.rename")}
          initial={title ?? ""}
          submitLabel={t("common.save")}
          save={(name) => rename.mutateAsync({ id, title: name })}
          onClose={() => setRenaming(false)}
        />
      )}
      {atStake && (
        <ConfirmDialog
          destructive
          title={t("conversations.delete.title")}
          description={t("conversations.delete.description", {
            count: atStake.count,
            names: format.list(atStake.names),
          })}
          confirmLabel={t("common.delete")}
          onConfirm={() => remove.mutate({ id })}
          onClose={() => setAtStake(null)}
        />
      )}
    </>
  );
}
