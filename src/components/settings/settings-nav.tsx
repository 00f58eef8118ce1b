"use client";

import { useSelectedLayoutSegment } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { PageTitle } from "@/components/page-title";
import {
  ACCOUNT_PAGES,
  INSTANCE_PAGES,
  type SettingsGroup,
  type SettingsKey,
  useSettingsPages,
} from "@/components/settings/use-settings-pages";
import { NavLink } from "@/components/shell/nav-link";
import { useWorkspace } from "@/components/workspace/workspace-context";
import { accountPath } from "@/lib/paths";

export function SettingsNav({ isInstanceAdmin }: { isInstanceAdmin: boolean }): ReactNode {
  const { pathTo } = useWorkspace();
  return <Nav groups={useSettingsPages(isInstanceAdmin)} pathOf={(page) => pathTo("settings", page)} />;
}

/** The same, outside any workspace. */
export function AccountNav({ isInstanceAdmin }: { isInstanceAdmin: boolean }): ReactNode {
  const groups: SettingsGroup[] = [{ group: "account", pages: ACCOUNT_PAGES }];
  if (isInstanceAdmin) groups.push({ group: "instance", pages: INSTANCE_PAGES });
  return <Nav groups={groups} pathOf={accountPath} />;
}

/** It also gives each page its title. */
function Nav({ groups, pathOf }: { groups: SettingsGroup[]; pathOf: (page: string) => string }): ReactNode {
  const t = useTranslations("shell");
  const current = useSelectedLayoutSegment() as SettingsKey | null;

  return (
    <nav
      aria-label={t("sections.settings")}
      className="flex shrink-0 gap-0.5 overflow-auto p-2 max-lg:border-b lg:w-48 lg:flex-col lg:gap-4 lg:border-r lg:pt-4"
    >
      {current && <PageTitle title={t(`settings.${current}`)} />}
      {groups.map(({ group, pages }) => (
        <div key={group} className="flex gap-0.5 lg:flex-col">
          <p className="px-2.5 pb-1 text-muted-foreground text-xs max-lg:hidden">{t(`settings.${group}`)}</p>
          {pages.map((page) => (
            <NavLink key={page} href={pathOf(page)} current={page === current}>
              {t(`settings.${page}`)}
            </NavLink>
          ))}
        </div>
      ))}
    </nav>
  );
}
