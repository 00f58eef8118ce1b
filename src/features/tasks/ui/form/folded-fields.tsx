"use client";

import { ChevronRightIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Collapsible, CollapsibleContent, CollapsibleTrigger } from "@/components/ui/collapsible";
import { cn } from "@/lib/utils";

type Props = { title: string; summary?: string; hasError: boolean; className?: string; children: ReactNode };

/** Fields that most tasks leave alone. They open by themselves to show an error. */
export function FoldedFields({ title, summary, hasError, className, children }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  if (hasError && !open) setOpen(true);
  return (
    <Collapsible open={open} onOpenChange={setOpen}>
      <CollapsibleTrigger className="group flex h-10 w-full items-center gap-1.5 px-5 font-medium text-muted-foreground -outline-offset-2 hover:text-foreground">
        <ChevronRightIcon className="size-3.5 shrink-0 transition-transform group-aria-expanded:rotate-90" />
        <span className="shrink-0">{title}</span>
        {summary && !open && <span className="ml-2 truncate font-normal text-xs">{summary}</span>}
      </CollapsibleTrigger>
      <CollapsibleContent className={cn("grid gap-4 px-5 pb-5", className)}>{children}</CollapsibleContent>
    </Collapsible>
  );
}
