"use client";

import { useTranslations } from "next-intl";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { COMMANDS } from "@/features/conversations/commands";

type CommandMenu = {
  menu: ReactNode;
  /** For the text box, which keeps the focus while the menu is open. */
  inputProps: { "aria-controls"?: string; "aria-activedescendant"?: string };
  /** Returns whether the key was the menu's. */
  takeKey(event: KeyboardEvent): boolean;
};

/** Offers the commands that begin with what has been typed. */
export function useCommandMenu(text: string, run: (command: string) => void): CommandMenu {
  const t = useTranslations("conversations");
  const id = useId();
  const [moves, setMoves] = useState(0);
  const [dismissedAt, setDismissedAt] = useState<string | null>(null);
  const typed = text.slice(0, 20).normalize("NFKC").toLowerCase();
  const matches =
    typed.startsWith("/") && text !== dismissedAt ? COMMANDS.filter((name) => `/${name}`.startsWith(typed)) : [];
  const current = matches.at(moves % matches.length);
  if (!current) return { menu: null, inputProps: {}, takeKey: () => false };

  const keys: Record<string, () => void> = {
    ArrowDown: () => setMoves(moves + 1),
    ArrowUp: () => setMoves(moves - 1),
    Enter: () => run(`/${current}`),
    Escape: () => setDismissedAt(text),
  };
  return {
    inputProps: { "aria-controls": id, "aria-activedescendant": `${id}-${current}` },
    takeKey({ key }) {
      keys[key]?.();
      return key in keys;
    },
    menu: (
      <div
        id={id}
        role="listbox"
        aria-label={t("composer.commands")}
        className="floating-surface absolute inset-x-0 bottom-full mb-2 p-1"
      >
        {matches.map((name) => (
          <button
            key={name}
            id={`${id}-${name}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={name === current}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => run(`/${name}`)}
            className="menu-item w-full text-left hover:bg-accent/60 aria-selected:bg-accent"
          >
            <span className="w-14 shrink-0 font-medium font-mono">/{name}</span>
            <span className="truncate text-muted-foreground">{t(`commands.${name}`)}</span>
          </button>
        ))}
      </div>
    ),
  };
}
