import type { ReactNode } from "react";
import { CodeBlock } from "@/components/code-block";
import { cn } from "@/lib/utils";

type ScriptCodeProps = { label: string; code: string; errorLine: number | null };

/** Code with its lines numbered, as its errors count them. */
export function ScriptCode({ label, code, errorLine }: ScriptCodeProps): ReactNode {
  return (
    <CodeBlock label={label}>
      {code
        .trimEnd()
        .split("\n")
        .map((line, place) => (
          <span
            // biome-ignore lint/suspicious/noArrayIndexKey: a step's code never changes
            key={place}
            data-line={place + 1}
            className={cn(
              "-mx-2.5 flex pr-2.5 before:w-8 before:shrink-0 before:pr-2.5 before:text-right before:text-muted-foreground before:content-[attr(data-line)]",
              place + 1 === errorLine && "bg-destructive/10 before:font-semibold before:text-destructive",
            )}
          >
            {line}
          </span>
        ))}
    </CodeBlock>
  );
}
