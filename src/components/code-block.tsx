import type { ReactNode } from "react";

/** `children` take the place of a `value` that needs marking up. */
type CodeBlockProps = { label: string; value?: unknown; children?: ReactNode };

/** Text or data shown exactly as it is. It takes focus, so that it can be scrolled by keyboard. */
export function CodeBlock({ label, value, children }: CodeBlockProps): ReactNode {
  return (
    <div className="min-w-0 space-y-1">
      <p className="text-muted-foreground text-xs">{label}</p>
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        tabIndex={0}
        className="wrap-anywhere max-h-72 overflow-y-auto whitespace-pre-wrap rounded-md bg-muted px-2.5 py-2 font-mono text-xs"
      >
        {children ?? (typeof value === "string" ? value : JSON.stringify(value, null, 2))}
      </pre>
    </div>
  );
}
