import { notFound } from "next/navigation";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { requireViewer } from "@/api/require-viewer";
import { PageTitle } from "@/components/page-title";
import { StatusPage } from "@/features/admin/ui/status-page";

export default async function InstanceStatusPage(): Promise<ReactNode> {
  if (!(await requireViewer()).isInstanceAdmin) notFound();
  const t = await getTranslations("shell.settings");
  return (
    <>
      <PageTitle title={t("status")} />
      <StatusPage />
    </>
  );
}
