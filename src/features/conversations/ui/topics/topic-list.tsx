"use client";

import { keepPreviousData, useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { ArchiveIcon, HashIcon, PlusIcon } from "lucide-react";
import { useParams, useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { NameDialog } from "@/components/dialogs/name-dialog";
import { ListLink, ListNote } from "@/components/list/list-link";
import { SearchBox } from "@/components/list/search-box";
import { LoadMore, QueryFallback } from "@/components/query-states";
import { PageHeader } from "@/components/shell/app-shell";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { useSearch } from "@/lib/hooks/use-search";
import { useSteadyRows } from "@/lib/hooks/use-steady-rows";
import { itemsOf, PAGED, POLL_MS, useTRPC } from "@/lib/trpc";
import { cn } from "@/lib/utils";

function NewTopicButton(): ReactNode {
  const t = useTranslations("conversations.topics");
  const trpc = useTRPC();
  const router = useRouter();
  const { pathTo } = useWorkspace();
  const [naming, setNaming] = useState(false);
  const create = useMutation(
    trpc.topics.create.mutationOptions({
      meta: { errorToast: false },
      onSuccess: ({ id }) => router.push(pathTo("topics", id)),
    }),
  );
  return (
    <>
      <Button variant="outline" size="sm" onClick={() => setNaming(true)}>
        <PlusIcon />
        {t("new")}
      </Button>
      {naming && (
        <NameDialog
          title={t("new")}
          hint={t("newHint")}
          submitLabel={t("create")}
          save={(name) => create.mutateAsync({ name })}
          onClose={() => setNaming(false)}
        />
      )}
    </>
  );
}

export function TopicList(): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const { may, pathTo } = useWorkspace();
  const openId = useParams<{ topicId?: string }>().topicId;
  const search = useSearch();
  const [archived, setArchived] = useState(false);
  const query = useInfiniteQuery(
    trpc.topics.list.infiniteQueryOptions(
      { search: search.term, archived },
      { ...PAGED, refetchInterval: POLL_MS, placeholderData: keepPreviousData },
    ),
  );
  const { rows, listRef } = useSteadyRows(itemsOf(query.data), `${archived} ${search.term}`);
  const Icon = archived ? ArchiveIcon : HashIcon;

  return (
    <section className={cn("flex w-full min-w-0 shrink-0 flex-col lg:w-80 lg:border-r", openId && "max-lg:hidden")}>
      <PageHeader title={t("shell.sections.topics")}>
        <Button
          variant="ghost"
          size="icon-sm"
          className="aria-pressed:bg-accent aria-pressed:text-foreground"
          aria-label={t("conversations.topics.showArchived")}
          title={t("conversations.topics.showArchived")}
          aria-pressed={archived}
          onClick={() => setArchived(!archived)}
        >
          <ArchiveIcon />
        </Button>
        {may("topic:create") && <NewTopicButton />}
      </PageHeader>
      <SearchBox label={t("conversations.topics.search")} value={search.text} onChange={search.setText} />
      <div className="flex-1 overflow-y-auto">
        {!query.data && <QueryFallback query={query} />}
        {query.data && rows.length === 0 && !query.isPlaceholderData && (
          <ListNote>
            {search.term
              ? t("conversations.topics.noMatch", { search: search.term })
              : t(archived ? "conversations.topics.noneArchived" : "conversations.topics.none")}
          </ListNote>
        )}
        <ul aria-label={t("shell.sections.topics")} className="space-y-px p-1.5" ref={listRef}>
          {rows.map(({ id, name, memberCount, isMember }) => (
            <ListLink key={id} href={pathTo("topics", id)} current={id === openId}>
              <Icon className="size-3.5 shrink-0 text-muted-foreground" />
              <span className="flex-1 truncate font-medium">{name}</span>
              {!isMember && <Badge>{t("conversations.topics.unmanaged.badge")}</Badge>}
              <span className="shrink-0 text-muted-foreground text-xs">
                {t("conversations.topics.memberCount", { count: memberCount })}
              </span>
            </ListLink>
          ))}
        </ul>
        <LoadMore query={query} label={t("conversations.topics.more")} />
      </div>
    </section>
  );
}
