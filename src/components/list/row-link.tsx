import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { cn } from "@/lib/utils";

/** Opens a row's panel. It stretches over the row, which must be positioned, and `useRowKeys` steps through them. */
export function RowLink({ open, className, ...props }: ComponentProps<typeof Link> & { open: boolean }): ReactNode {
  return (
    <Link
      data-row-link
      prefetch={false}
      scroll={false}
      aria-current={open ? "page" : undefined}
      className={cn(
        "scroll-my-12 outline-none after:absolute after:inset-0 after:outline-ring after:-outline-offset-2 focus-visible:after:outline-2",
        className,
      )}
      {...props}
    />
  );
}
