"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { SettingRow } from "@/components/settings/setting-rows";
import { SettingsSection } from "@/components/settings/settings-section";
import { Badge } from "@/components/ui/badge";
import { SearchableRows } from "@/features/admin/ui/searchable-rows";
import { UserActions } from "@/features/admin/ui/user-actions";
import { useSearch } from "@/lib/hooks/use-search";
import { PAGED, useTRPC } from "@/lib/trpc";

export function UserSettings({ isSignUpOpen }: { isSignUpOpen: boolean }): ReactNode {
  const t = useTranslations("admin.users");
  const search = useSearch();
  const query = useInfiniteQuery(
    useTRPC().admin.users.infiniteQueryOptions(
      { search: search.term },
      { ...PAGED, placeholderData: keepPreviousData },
    ),
  );
  const labels = {
    list: t("title"),
    search: t("search"),
    none: t("noMatch", { search: search.term }),
    more: t("more"),
  };

  return (
    <SettingsSection title={t("title")} description={t(isSignUpOpen ? "whileOpen" : "whileClosed")}>
      <SearchableRows query={query} search={search} labels={labels}>
        {(user) => {
          const badge =
            (user.isInstanceAdmin && t("admin")) ||
            (user.isDisabled && t("disabled")) ||
            (user.mayCreateWorkspaces && !isSignUpOpen && t("creates"));
          return (
            <SettingRow title={user.name} badge={badge && <Badge>{badge}</Badge>} detail={user.email}>
              <UserActions user={user} isSignUpOpen={isSignUpOpen} />
            </SettingRow>
          );
        }}
      </SearchableRows>
    </SettingsSection>
  );
}
