import { notFound } from "next/navigation";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { requireViewer } from "@/api/require-viewer";
import { PageTitle } from "@/components/page-title";
import { WorkspaceSettings } from "@/features/admin/ui/workspace-settings";

export default async function WorkspacesPage(): Promise<ReactNode> {
  if (!(await requireViewer()).isInstanceAdmin) notFound();
  const t = await getTranslations("shell.settings");
  return (
    <>
      <PageTitle title={t("workspaces")} />
      <WorkspaceSettings />
    </>
  );
}
