import { useBrowserValue } from "@/lib/hooks/use-browser-value";

/** The modifier that this computer's users expect beside K. */
export function useModifierName(): string {
  return useBrowserValue(() => (/Mac|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl"), "Ctrl");
}
