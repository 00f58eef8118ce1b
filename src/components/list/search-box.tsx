"use client";

import { SearchIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { Kbd } from "@/components/kbd";
import { Input } from "@/components/ui/input";
import { useShortcut } from "@/lib/hooks/use-shortcut";

type SearchBoxProps = { label: string; value: string; onChange: (value: string) => void };

/** The bar above a list. `/` moves to it, and Escape clears it. */
export function SearchBox({ label, value, onChange }: SearchBoxProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useShortcut("/", () => input.current?.select());

  function clearOnEscape(event: KeyboardEvent<HTMLInputElement>): void {
    if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
    onChange("");
    event.currentTarget.blur();
  }

  return (
    <div className="relative flex shrink-0 items-center border-b text-muted-foreground focus-within:border-ring/60">
      <SearchIcon className="pointer-events-none absolute left-4 size-3.5" />
      <Input
        ref={input}
        role="searchbox"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={clearOnEscape}
        className="h-10 rounded-none border-0 px-10 text-foreground shadow-none focus-visible:ring-0"
      />
      <Kbd className="absolute right-4">/</Kbd>
    </div>
  );
}
