import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { currentViewer } from "@/api/session";
import { PageHeader } from "@/components/shell/app-shell";
import { SettingsNav } from "@/components/workspace/settings-nav";
import { SettingsPanes } from "@/components/workspace/settings-panes";

export default async function SettingsLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const [t, viewer] = await Promise.all([getTranslations("shell"), currentViewer()]);
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title={t("sections.settings")} />
      <SettingsPanes nav={<SettingsNav isInstanceAdmin={viewer?.isInstanceAdmin ?? false} />}>{children}</SettingsPanes>
    </div>
  );
}
