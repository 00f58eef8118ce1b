"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { SettingRow } from "@/components/settings/setting-rows";
import { SettingsSection } from "@/components/settings/settings-section";
import { SearchableRows } from "@/features/admin/ui/searchable-rows";
import { USE_DAYS } from "@/features/admin/use-days";
import { useAmount } from "@/features/usage/ui/use-amount";
import { useSearch } from "@/lib/hooks/use-search";
import { PAGED, POLL_MS, useTRPC } from "@/lib/trpc";

export function WorkspaceSettings(): ReactNode {
  const t = useTranslations("admin.workspaces");
  const amount = useAmount();
  const search = useSearch();
  // It spans all workspaces, so it follows by polling, not at every change in the open one.
  const options = {
    ...PAGED,
    placeholderData: keepPreviousData,
    refetchInterval: POLL_MS,
    staleTime: "static",
    gcTime: 0,
  } as const;
  const query = useInfiniteQuery(useTRPC().admin.workspaces.infiniteQueryOptions({ search: search.term }, options));
  const none = search.term ? t("noMatch", { search: search.term }) : t("none");

  return (
    <SettingsSection title={t("title")} description={t("description", { days: USE_DAYS })}>
      <SearchableRows
        query={query}
        search={search}
        labels={{ list: t("title"), search: t("search"), none, more: t("more") }}
      >
        {({ name, ownerEmail, members, tasks, calls, tokens, usd }) => (
          <SettingRow title={name} detail={t("detail", { owner: ownerEmail, members, tasks })}>
            {calls === 0 ? (
              <p className="shrink-0 text-muted-foreground">{t("unused")}</p>
            ) : (
              <div className="shrink-0 text-right tabular-nums">
                <p className="font-medium">{t("tokens", { amount: amount(tokens, "tokens") })}</p>
                <p className="mt-0.5 text-muted-foreground text-xs">
                  {t("calls", { calls })}
                  {usd > 0 && ` · ${amount(usd, "usd")}`}
                </p>
              </div>
            )}
          </SettingRow>
        )}
      </SearchableRows>
    </SettingsSection>
  );
}
