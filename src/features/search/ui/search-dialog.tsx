"use client";

import { SearchIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import { lazy, type ReactNode, Suspense, useRef, useState } from "react";
import { Modal } from "@/components/dialogs/modal";
import type { CommandContext, Entry } from "@/features/search/ui/use-commands";
import { useSearch } from "@/lib/hooks/use-search";

const SearchResults = lazy(async () => ({ default: (await import("./search-results")).SearchResults }));

/** Opens at once, with a plain input that takes the keys until the rest has loaded. */
export function SearchDialog({ onClose, ...context }: CommandContext & { onClose: () => void }): ReactNode {
  const t = useTranslations("search");
  const search = useSearch();
  const chosen = useRef<Entry>(null);
  const [takesFocus, setTakesFocus] = useState(false);

  function choose(entry: Entry): void {
    chosen.current = entry;
    onClose();
  }

  const plainInput = (
    <div aria-busy className="flex items-center gap-2 px-3">
      <SearchIcon className="size-3.5 shrink-0 text-muted-foreground" />
      <input
        aria-label={t("title")}
        placeholder={t("placeholder")}
        autoComplete="off"
        className="h-12 w-full pr-9 text-base outline-none placeholder:text-muted-foreground sm:text-sm"
        value={search.text}
        onFocus={() => setTakesFocus(true)}
        onChange={({ target }) => search.setText(target.value)}
      />
    </div>
  );
  return (
    <Modal
      hideTitle
      title={t("title")}
      className="sm:top-[14dvh] sm:max-h-[72dvh] sm:max-w-xl"
      onClose={onClose}
      afterClose={() => chosen.current?.act()}
    >
      <Suspense fallback={plainInput}>
        <SearchResults {...context} search={search} takesFocus={takesFocus} onChoose={choose} />
      </Suspense>
    </Modal>
  );
}
