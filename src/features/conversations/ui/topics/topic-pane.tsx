"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { ArchiveIcon, ArchiveRestoreIcon, PencilIcon, SearchXIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { ConfirmDialog } from "@/components/dialogs/confirm-dialog";
import { NameDialog } from "@/components/dialogs/name-dialog";
import { EmptyState } from "@/components/empty-state";
import { PaneHeader } from "@/components/list/pane-header";
import { MoreMenu } from "@/components/menus/more-menu";
import { QueryFallback } from "@/components/query-states";
import { SettingsSection } from "@/components/settings/settings-section";
import { Badge } from "@/components/ui/badge";
import { DropdownMenuItem } from "@/components/ui/dropdown-menu";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { TopicView } from "@/features/conversations/topic-schema";
import { ConversationRows, NewConversationButton } from "@/features/conversations/ui/conversation-list";
import { TopicMembers } from "@/features/conversations/ui/topics/topic-members";
import { errorCode, useErrorToast, useTRPC } from "@/lib/trpc";

function TopicMenu({ topic: { id, name, archived } }: { topic: TopicView }): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const onError = useErrorToast();
  const [dialog, setDialog] = useState<"rename" | "archive" | null>(null);
  const close = (): void => setDialog(null);
  const update = useMutation(trpc.topics.update.mutationOptions({ meta: { errorToast: false } }));

  return (
    <>
      <MoreMenu className="ml-auto" label={t("conversations.topics.actions")}>
        <DropdownMenuItem onSelect={() => setDialog("rename")}>
          <PencilIcon />
          {t("common.rename")}
        </DropdownMenuItem>
        <DropdownMenuItem
          onSelect={() => (archived ? update.mutate({ id, archived: false }, { onError }) : setDialog("archive"))}
        >
          {archived ? <ArchiveRestoreIcon /> : <ArchiveIcon />}
          {t(archived ? "conversations.topics.restore" : "conversations.topics.archive.action")}
        </DropdownMenuItem>
      </MoreMenu>
      {dialog === "rename" && (
        <NameDialog
          title={t("conversations.topics.rename")}
          initial={name}
          submitLabel={t("common.save")}
          save={(typed) => update.mutateAsync({ id, name: typed })}
          onClose={close}
        />
      )}
      {dialog === "archive" && (
        <ConfirmDialog
          title={t("conversations.topics.archive.title", { name })}
          description={t("conversations.topics.archive.description")}
          confirmLabel={t("conversations.topics.archive.action")}
          onConfirm={() => update.mutate({ id, archived: true }, { onError })}
          onClose={close}
        />
      )}
    </>
  );
}

export function TopicPane({ topicId: id }: { topicId: string }): ReactNode {
  const t = useTranslations("conversations.topics");
  const trpc = useTRPC();
  const { may, pathTo } = useWorkspace();
  const query = useQuery(trpc.topics.get.queryOptions({ id }));
  const gone = errorCode(query.error) === "NOT_FOUND";
  const topic = gone ? undefined : query.data;
  const manages = may("topic:manage", topic?.ownerId ?? undefined);

  return (
    <section aria-label={t("topic")} className="flex min-w-0 flex-1 flex-col">
      <PaneHeader title={topic?.name ?? t("topic")} back={{ href: pathTo("topics"), label: t("back") }}>
        {topic?.archived && <Badge>{t("archived")}</Badge>}
        {topic && manages && <TopicMenu topic={topic} />}
      </PaneHeader>
      {gone && <EmptyState icon={SearchXIcon} title={t("gone.title")} description={t("gone.description")} />}
      {!gone && !topic && <QueryFallback query={query} />}
      {topic && (
        <div className="relative flex-1 overflow-y-auto">
          <div className="mx-auto max-w-2xl space-y-10 px-4 py-6">
            {!topic.isMember && <p className="rounded-lg border bg-muted/40 px-4 py-3">{t("unmanaged.note")}</p>}
            <TopicMembers topic={topic} manages={manages && topic.isMember} />
            {topic.isMember && (
              <SettingsSection
                title={t("conversations.title")}
                action={!topic.archived && <NewConversationButton topicId={id} />}
              >
                <div className="rounded-lg border">
                  <ConversationRows topicId={id} emptyText={t("conversations.none")} />
                </div>
              </SettingsSection>
            )}
          </div>
        </div>
      )}
    </section>
  );
}
