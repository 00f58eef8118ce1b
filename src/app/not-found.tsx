import { CompassIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { EmptyState } from "@/components/empty-state";
import { PageTitle } from "@/components/page-title";
import { Button } from "@/components/ui/button";

export default function NotFoundPage(): ReactNode {
  const t = useTranslations("shell.notFound");
  return (
    <main className="flex min-h-dvh">
      <PageTitle title={t("title")} />
      <EmptyState icon={CompassIcon} title={t("title")} description={t("description")}>
        <Button asChild variant="outline">
          {/* Every page loads this one's scripts, and Link would be a second copy among them. */}
          <a href="/">{t("home")}</a>
        </Button>
      </EmptyState>
    </main>
  );
}
