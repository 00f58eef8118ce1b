import { ArrowLeftIcon } from "lucide-react";
import Link from "next/link";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { requireViewer } from "@/api/require-viewer";
import { ApiProvider } from "@/components/api-provider";
import { AccountNav } from "@/components/settings/settings-nav";
import { SettingsPanes } from "@/components/settings/settings-panes";
import { Button } from "@/components/ui/button";
import { ViewerZone } from "@/features/accounts/ui/viewer-zone";

export const dynamic = "force-dynamic";

/** The settings that belong to no workspace, for someone who is in none. */
export default async function AccountLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const [t, viewer] = await Promise.all([getTranslations("shell"), requireViewer()]);
  return (
    <ApiProvider key={viewer.userId} userId={viewer.userId}>
      <ViewerZone timezone={viewer.timezone}>
        <main className="flex h-dvh flex-col">
          <header className="flex h-12 shrink-0 items-center gap-2 border-b pr-4 pl-2">
            <Button asChild variant="ghost" size="icon">
              <Link href="/" prefetch={false} aria-label={t("back")}>
                <ArrowLeftIcon />
              </Link>
            </Button>
            <h1 className="flex-1 font-semibold">{t("sections.settings")}</h1>
            <p className="truncate text-muted-foreground">{viewer.email}</p>
          </header>
          <SettingsPanes nav={<AccountNav isInstanceAdmin={viewer.isInstanceAdmin} />}>{children}</SettingsPanes>
        </main>
      </ViewerZone>
    </ApiProvider>
  );
}
