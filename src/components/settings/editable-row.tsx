"use client";

import { type LucideIcon, Trash2Icon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";

type EditableRowProps = {
  icon: LucideIcon;
  name: string;
  summary: string;
  action?: ReactNode;
  onOpen: () => void;
  onDelete?: () => void;
  children?: ReactNode;
};

export function EditableRow({
  icon: Icon,
  name,
  summary,
  action,
  onOpen,
  onDelete,
  children,
}: EditableRowProps): ReactNode {
  const t = useTranslations("common");
  return (
    <li className="p-1.5">
      <div className="flex items-center gap-1.5 pr-1">
        <button
          type="button"
          onClick={onOpen}
          className="flex min-w-0 flex-1 items-center gap-3 rounded-md p-2 text-left hover:bg-accent"
        >
          <span className="grid size-8 shrink-0 place-items-center rounded-lg border bg-muted/50 text-muted-foreground max-sm:hidden">
            <Icon className="size-4" />
          </span>
          <span className="min-w-0">
            <span className="block truncate font-medium">{name}</span>
            <span className="wrap-anywhere line-clamp-2 text-muted-foreground text-xs">{summary}</span>
          </span>
        </button>
        {action}
        {onDelete && (
          <Button variant="ghost" size="icon-sm" aria-label={t("deleteNamed", { name })} onClick={onDelete}>
            <Trash2Icon />
          </Button>
        )}
      </div>
      {children}
    </li>
  );
}
