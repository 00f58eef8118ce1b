import type { ReactNode } from "react";

/** Holds six, which fill its rows at any width. */
export function Figures({ children }: { children: ReactNode }): ReactNode {
  return (
    <dl className="grid grid-cols-2 gap-px overflow-hidden rounded-lg border bg-border sm:grid-cols-3">{children}</dl>
  );
}

export function Figure({ label, value }: { label: ReactNode; value: string }): ReactNode {
  return (
    <div className="bg-background px-3.5 py-2.5">
      <dt className="flex text-muted-foreground">{label}</dt>
      <dd className="mt-0.5 font-semibold text-lg tabular-nums">{value}</dd>
    </div>
  );
}
