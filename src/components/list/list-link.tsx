import Link from "next/link";
import type { ReactNode } from "react";

/** A one-line row of a list, which opens its item in the pane beside it. */
export function ListLink({
  href,
  current,
  children,
}: {
  href: string;
  current: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <li>
      <Link
        href={href}
        prefetch={false}
        aria-current={current ? "page" : undefined}
        className="flex h-10 items-center gap-2 rounded-md px-2.5 -outline-offset-2 hover:bg-accent/60 aria-[current]:bg-accent lg:h-9"
      >
        {children}
      </Link>
    </li>
  );
}

export function ListNote({ children }: { children: ReactNode }): ReactNode {
  return <p className="wrap-anywhere text-balance px-6 py-10 text-center text-muted-foreground">{children}</p>;
}
