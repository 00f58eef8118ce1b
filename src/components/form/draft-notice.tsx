import { PencilLineIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { cn } from "@/lib/utils";

/** Says why a form has opened with something in it. */
export function DraftNotice({ onDiscard, className }: { onDiscard: () => void; className?: string }): ReactNode {
  const t = useTranslations("common.draft");
  return (
    <p className={cn("flex items-center gap-2 rounded-lg bg-muted py-1 pr-1 pl-3 text-muted-foreground", className)}>
      <PencilLineIcon className="size-3.5 shrink-0" />
      <span className="flex-1">{t("restored")}</span>
      <Button variant="ghost" size="sm" onClick={onDiscard}>
        {t("clear")}
      </Button>
    </p>
  );
}
