"use client";

import { SearchIcon } from "lucide-react";
import dynamic from "next/dynamic";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { createContext, type ReactNode, use, useEffect, useEffectEvent, useState } from "react";
import { Kbd } from "@/components/kbd";
import { DialogClose } from "@/components/ui/dialog";
import { useWorkspace } from "@/components/workspace/workspace-context";
import type { Viewer } from "@/features/accounts/schema";
import { DESTINATIONS } from "@/features/search/ui/destinations";
import { SearchDialog } from "@/features/search/ui/search-dialog";
import { useModifierName } from "@/features/search/ui/use-modifier-name";
import { useTaskAction } from "@/features/tasks/ui/actions/task-actions";
import { useShortcut } from "@/lib/hooks/use-shortcut";

const ShortcutsDialog = dynamic(async () => (await import("@/features/search/ui/shortcuts-dialog")).ShortcutsDialog, {
  loading: () => null,
});

const SECOND_KEY_MS = 2000;

type Shown = "search" | "shortcuts" | null;

const PaletteContext = createContext<((shown: Shown) => void) | null>(null);

function useGoToShortcuts(): void {
  const router = useRouter();
  const { pathTo } = useWorkspace();

  function goTo(event: KeyboardEvent): void {
    const destination = DESTINATIONS.find(({ key }) => key === event.key);
    if (!destination || event.metaKey || event.ctrlKey || event.altKey) return;
    event.preventDefault();
    router.push(pathTo(destination.section));
  }

  // Captured, so that the second key is spent before any shortcut of its own sees it.
  useShortcut("g", () =>
    window.addEventListener("keydown", goTo, { capture: true, once: true, signal: AbortSignal.timeout(SECOND_KEY_MS) }),
  );
}

type PaletteProviderProps = { workspaces: Viewer["workspaces"]; isInstanceAdmin: boolean; children: ReactNode };

export function PaletteProvider({ workspaces, isInstanceAdmin, children }: PaletteProviderProps): ReactNode {
  const [shown, show] = useState<Shown>(null);
  const begin = useTaskAction();
  const { may } = useWorkspace();
  useGoToShortcuts();
  useShortcut("c", () => may("task:create") && begin({ kind: "new" }));
  useShortcut("?", () => show("shortcuts"));

  const toggleSearch = useEffectEvent((event: KeyboardEvent) => {
    if (!(event.metaKey || event.ctrlKey) || event.shiftKey || event.altKey || event.key?.toLowerCase() !== "k") return;
    event.preventDefault();
    // Leaving from over another dialog would lose what was typed in it.
    if (!shown && document.querySelector("[role=dialog], [role=alertdialog]")) return;
    show(shown === "search" ? null : "search");
  });
  useEffect(() => {
    window.addEventListener("keydown", toggleSearch);
    return () => window.removeEventListener("keydown", toggleSearch);
  }, []);

  return (
    <PaletteContext value={show}>
      {children}
      {shown === "search" && (
        <SearchDialog
          workspaces={workspaces}
          isInstanceAdmin={isInstanceAdmin}
          showShortcuts={() => show("shortcuts")}
          onClose={() => show(null)}
        />
      )}
      {shown === "shortcuts" && <ShortcutsDialog onClose={() => show(null)} />}
    </PaletteContext>
  );
}

export function PaletteButton(): ReactNode {
  const t = useTranslations("search");
  const show = use(PaletteContext);
  const modifier = useModifierName();
  return (
    // On a phone the sidebar is a sheet, which has to make way.
    <DialogClose
      aria-keyshortcuts="Control+K Meta+K"
      onClick={() => show?.("search")}
      className="mb-1 flex h-9 shrink-0 items-center gap-2.5 rounded-md border bg-background px-2.25 text-muted-foreground shadow-xs transition-colors hover:text-foreground md:h-8"
    >
      <SearchIcon className="size-4" strokeWidth={1.75} />
      {t("open")}
      <Kbd className="ml-auto">{`${modifier} K`}</Kbd>
    </DialogClose>
  );
}
