import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { currentViewer } from "@/api/session";
import { SettingsNav } from "@/components/settings/settings-nav";
import { SettingsPanes } from "@/components/settings/settings-panes";
import { PageHeader } from "@/components/shell/app-shell";

export default async function SettingsLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const [t, viewer] = await Promise.all([getTranslations("shell"), currentViewer()]);
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title={t("sections.settings")} />
      <SettingsPanes nav={<SettingsNav isInstanceAdmin={viewer?.isInstanceAdmin ?? false} />}>{children}</SettingsPanes>
    </div>
  );
}
