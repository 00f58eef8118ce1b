import type { ReactNode } from "react";

export function SettingsPanes({ nav, children }: { nav: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-0 flex-1 max-lg:flex-col">
      {nav}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a page with no controls must still scroll by keyboard */}
      <div tabIndex={0} className="relative min-w-0 flex-1 overflow-y-auto focus-visible:-outline-offset-2">
        <div className="mx-auto max-w-2xl space-y-10 px-4 py-6 lg:py-10">{children}</div>
      </div>
    </div>
  );
}
