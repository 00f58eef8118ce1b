"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { SearchBox } from "@/components/list/search-box";
import { LoadMore, QueryFallback } from "@/components/query-states";
import { SettingsSection } from "@/components/settings/settings-section";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { InviteButton } from "@/features/team/ui/invite-dialog";
import { MemberRow } from "@/features/team/ui/member-row";
import { useSearch } from "@/lib/hooks/use-search";
import { itemsOf, PAGED, POLL_MS, useTRPC } from "@/lib/trpc";

export function MemberList(): ReactNode {
  const t = useTranslations("team.members");
  const trpc = useTRPC();
  const { may } = useWorkspace();
  const search = useSearch();
  const query = useInfiniteQuery(
    trpc.team.members.infiniteQueryOptions(
      { search: search.term, limit: 20 },
      { ...PAGED, refetchInterval: POLL_MS, placeholderData: keepPreviousData },
    ),
  );
  const members = itemsOf(query.data);

  return (
    <SettingsSection
      title={t("title")}
      description={t("description")}
      action={may("members:manage") && <InviteButton />}
    >
      <div className="overflow-hidden rounded-lg border">
        <SearchBox label={t("search")} value={search.text} onChange={search.setText} />
        {!query.data && <QueryFallback query={query} />}
        {query.data && members.length === 0 && (
          <p className="px-4 py-6 text-center text-muted-foreground">{t("noMatch")}</p>
        )}
        <ul aria-label={t("title")} className="divide-y">
          {members.map((member) => (
            <MemberRow key={member.userId} member={member} />
          ))}
        </ul>
        <LoadMore query={query} label={t("more")} />
      </div>
    </SettingsSection>
  );
}
