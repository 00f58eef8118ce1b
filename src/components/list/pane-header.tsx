import { ChevronLeftIcon } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { PageTitle } from "@/components/page-title";
import { Button } from "@/components/ui/button";

type PaneHeaderProps = { title: string; back: { href: string; label: string }; children?: ReactNode };

/** The top bar of a pane beside a list. Where the pane hides the list, it leads back to it. */
export function PaneHeader({ title, back, children }: PaneHeaderProps): ReactNode {
  return (
    <header className="flex h-14 sm:h-12 shrink-0 items-center gap-2 border-b pr-3 pl-4">
      <PageTitle title={title} />
      <Button asChild variant="ghost" size="icon" className="-ml-2 lg:hidden" aria-label={back.label}>
        <Link href={back.href}>
          <ChevronLeftIcon />
        </Link>
      </Button>
      <h2 className="truncate font-semibold">{title}</h2>
      {children}
    </header>
  );
}
