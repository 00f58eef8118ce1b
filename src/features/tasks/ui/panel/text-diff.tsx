import { diffWordsWithSpace } from "diff";
import { type ReactNode, useMemo } from "react";

export const ADDED = "rounded-xs bg-success/15 px-0.5 no-underline";
export const REMOVED = "rounded-xs bg-destructive/10 px-0.5 line-through decoration-destructive/50";

// Past it, two long and unlike texts are shown one after the other.
const DIFF_TIMEOUT_MS = 300;

export function TextDiff({ before, after }: { before: string; after: string }): ReactNode {
  const parts = useMemo(
    () =>
      diffWordsWithSpace(before, after, { timeout: DIFF_TIMEOUT_MS }) ?? [
        { value: before, removed: true, added: false },
        { value: after, removed: false, added: true },
      ],
    [before, after],
  );
  return (
    <p className="whitespace-pre-wrap">
      {parts.map(({ value, added, removed }, place) => {
        const [Tag, className] = added
          ? (["ins", ADDED] as const)
          : removed
            ? (["del", REMOVED] as const)
            : (["span"] as const);
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a revision never changes
          <Tag key={place} className={className}>
            {value}
          </Tag>
        );
      })}
    </p>
  );
}
