import { HashIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { EmptyState } from "@/components/empty-state";
import { PageTitle } from "@/components/page-title";

export default function TopicsPage(): ReactNode {
  const t = useTranslations();
  return (
    <div className="flex flex-1 max-lg:hidden">
      <PageTitle title={t("shell.sections.topics")} />
      <EmptyState
        icon={HashIcon}
        title={t("conversations.topics.noneOpen.title")}
        description={t("conversations.topics.noneOpen.description")}
      />
    </div>
  );
}
