import type { RefObject } from "react";
import { useShortcut } from "./use-shortcut";

/** `j` and `k` move through a list's row links. With `panelOpen`, the panel follows. */
export function useRowKeys(list: RefObject<HTMLElement | null>, panelOpen: boolean): void {
  function move(step: number): void {
    const links = [...(list.current?.querySelectorAll<HTMLElement>("[data-row-link]") ?? [])];
    const current =
      links.find((link) => link.closest("li")?.contains(document.activeElement)) ??
      links.find((link) => link.hasAttribute("aria-current"));
    const next = links[current ? links.indexOf(current) + step : 0];
    next?.focus();
    if (panelOpen) next?.click();
  }
  useShortcut("j", () => move(1));
  useShortcut("k", () => move(-1));
}
