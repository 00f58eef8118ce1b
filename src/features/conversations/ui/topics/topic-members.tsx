"use client";

import { keepPreviousData, useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/dialogs/confirm-button";
import { LoadMore, QueryFallback } from "@/components/query-states";
import { SettingsSection } from "@/components/settings/settings-section";
import { Badge } from "@/components/ui/badge";
import { Combobox } from "@/components/ui/combobox";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { TopicMemberView, TopicView } from "@/features/conversations/topic-schema";
import { useSearch } from "@/lib/hooks/use-search";
import { itemsOf, PAGED, useTRPC } from "@/lib/trpc";

function AddMember({ topic, members }: { topic: TopicView; members: TopicMemberView[] }): ReactNode {
  const t = useTranslations("conversations.topics.members");
  const trpc = useTRPC();
  const search = useSearch();
  const { data } = useQuery(
    trpc.team.members.queryOptions({ search: search.term }, { placeholderData: keepPreviousData }),
  );
  const add = useMutation(trpc.topics.addMember.mutationOptions());
  const others = data?.items.filter(({ userId }) => !members.some((member) => member.userId === userId)) ?? [];

  return (
    <Combobox
      aria-label={t("add")}
      className="h-7 shrink-0 font-medium"
      value={null}
      onValueChange={(userId) => add.mutate({ id: topic.id, userId })}
      options={others.map(({ userId, name, email }) => ({ value: userId, label: name, hint: email }))}
      searchPlaceholder={t("search")}
      emptyText={t("nobodyElse")}
      onSearchChange={search.setText}
    >
      {t("add")}
    </Combobox>
  );
}

export function TopicMembers({ topic, manages }: { topic: TopicView; manages: boolean }): ReactNode {
  const t = useTranslations("conversations.topics.members");
  const trpc = useTRPC();
  const router = useRouter();
  const { userId: viewerId, pathTo } = useWorkspace();
  const query = useInfiniteQuery(trpc.topics.members.infiniteQueryOptions({ id: topic.id }, PAGED));
  const members = itemsOf(query.data);
  const verbFor = ({ userId }: { userId: string }): "leave" | "remove" => (userId === viewerId ? "leave" : "remove");
  const remove = useMutation(
    trpc.topics.removeMember.mutationOptions({
      onSuccess: (_result, { userId }) => {
        if (userId === viewerId) router.replace(pathTo("topics"));
      },
    }),
  );

  return (
    <SettingsSection
      title={t("title")}
      description={t("description")}
      action={manages && <AddMember topic={topic} members={members} />}
    >
      {!query.data && <QueryFallback query={query} />}
      <ul aria-label={t("title")} className="divide-y rounded-lg border empty:hidden">
        {members.map((member) => (
          <li key={member.userId} className="flex h-11 items-center gap-2 pr-2 pl-4">
            <span className="truncate font-medium">{member.name}</span>
            <span className="min-w-0 flex-1 truncate text-muted-foreground text-xs">{member.email}</span>
            {member.userId === topic.ownerId && <Badge className="last:mr-2">{t("owner")}</Badge>}
            {topic.memberCount > 1 && (manages || member.userId === viewerId) && (
              <ConfirmButton
                variant="ghost"
                size="sm"
                dialog={{
                  destructive: true,
                  title: t(`${verbFor(member)}.title`, { name: member.name, topic: topic.name }),
                  description: t(`${verbFor(member)}.description`),
                  confirmLabel: t(`${verbFor(member)}.action`),
                }}
                onConfirm={() => remove.mutate({ id: topic.id, userId: member.userId })}
              >
                {t(`${verbFor(member)}.action`)}
              </ConfirmButton>
            )}
          </li>
        ))}
      </ul>
      <LoadMore query={query} label={t("more")} />
    </SettingsSection>
  );
}
