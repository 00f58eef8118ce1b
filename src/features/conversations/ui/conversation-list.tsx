"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { HashIcon, SquarePenIcon } from "lucide-react";
import { useParams, useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ListLink, ListNote } from "@/components/list/list-link";
import { SearchBox } from "@/components/list/search-box";
import { LoadMore, QueryFallback } from "@/components/query-states";
import { PageHeader } from "@/components/shell/app-shell";
import { DateTime } from "@/components/time";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { useCreateConversation } from "@/features/conversations/ui/use-create-conversation";
import { useSearch } from "@/lib/hooks/use-search";
import { useSteadyRows } from "@/lib/hooks/use-steady-rows";
import { itemsOf, PAGED, POLL_MS, useTRPC } from "@/lib/trpc";
import { cn } from "@/lib/utils";

const useOpenId = (): string | undefined => useParams<{ conversationId?: string }>().conversationId;

export function NewConversationButton({ topicId }: { topicId?: string }): ReactNode {
  const t = useTranslations("conversations");
  const router = useRouter();
  const { may, pathTo } = useWorkspace();
  const create = useCreateConversation((id) => router.push(pathTo("conversations", id)));
  if (!may("chat")) return null;
  return (
    <Button variant="outline" size="sm" onClick={() => create.isPending || create.mutate({ topicId })}>
      <SquarePenIcon />
      {t("new")}
    </Button>
  );
}

type ConversationRowsProps = { search?: string; topicId?: string; emptyText: string };

export function ConversationRows({ search = "", topicId, emptyText }: ConversationRowsProps): ReactNode {
  const t = useTranslations();
  const trpc = useTRPC();
  const { pathTo } = useWorkspace();
  const openId = useOpenId();
  const query = useInfiniteQuery(
    trpc.conversations.list.infiniteQueryOptions(
      { search, topicId },
      { ...PAGED, refetchInterval: POLL_MS, placeholderData: keepPreviousData },
    ),
  );
  const { rows, listRef } = useSteadyRows(itemsOf(query.data), search);

  return (
    <>
      {!query.data && <QueryFallback query={query} />}
      {query.data && rows.length === 0 && !query.isPlaceholderData && <ListNote>{emptyText}</ListNote>}
      <ul aria-label={t("shell.sections.conversations")} className="space-y-px p-1.5" ref={listRef}>
        {rows.map(({ id, title, topicName, lastMessageAt }) => (
          <ListLink key={id} href={pathTo("conversations", id)} current={id === openId}>
            <span className={cn("truncate", title ? "font-medium" : "text-muted-foreground")}>
              {title ?? t("conversations.untitled")}
            </span>
            {topicName && !topicId && (
              <span className="flex max-w-20 shrink-0 items-center text-muted-foreground text-xs">
                <HashIcon className="size-3 shrink-0" />
                <span className="truncate">{topicName}</span>
              </span>
            )}
            <DateTime
              value={lastMessageAt}
              className="ml-auto shrink-0 pl-1 text-muted-foreground text-xs tabular-nums"
            />
          </ListLink>
        ))}
      </ul>
      <LoadMore query={query} label={t("conversations.more")} />
    </>
  );
}

export function ConversationList(): ReactNode {
  const t = useTranslations();
  const openId = useOpenId();
  const search = useSearch();
  return (
    <section
      className={cn(
        "flex w-full min-w-0 shrink-0 flex-col lg:w-80 lg:border-r",
        openId && "max-lg:hidden",
        // The chat would be too narrow between this list and a plan.
        "xl:max-2xl:[main:has([data-plan-drawer])_&]:hidden",
      )}
    >
      <PageHeader title={t("shell.sections.conversations")}>
        <NewConversationButton />
      </PageHeader>
      <SearchBox label={t("conversations.search")} value={search.text} onChange={search.setText} />
      <div className="flex-1 overflow-y-auto">
        <ConversationRows
          search={search.term}
          emptyText={search.term ? t("conversations.noMatch", { search: search.term }) : t("conversations.none")}
        />
      </div>
    </section>
  );
}
