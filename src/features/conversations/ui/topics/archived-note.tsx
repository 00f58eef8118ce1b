"use client";

import { ArchiveIcon } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { useWorkspace } from "@/components/workspace/workspace-context";

/** Stands in for the composer. */
export function ArchivedNote({ topicId }: { topicId: string }): ReactNode {
  const t = useTranslations("conversations.topics.archive");
  const { pathTo } = useWorkspace();
  return (
    <div className="flex shrink-0 items-center justify-center gap-2.5 border-t bg-muted/40 px-4 py-3 text-muted-foreground">
      <ArchiveIcon className="size-4 shrink-0" />
      <p>{t("note")}</p>
      <Button asChild variant="outline" size="sm">
        <Link href={pathTo("topics", topicId)}>{t("open")}</Link>
      </Button>
    </div>
  );
}
