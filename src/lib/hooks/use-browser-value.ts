import { useSyncExternalStore } from "react";

const neverChanges = (): (() => void) => () => {};

/** A value that only the browser knows. `onServer` stands in until the page has hydrated, so that the two agree. */
export function useBrowserValue(read: () => string, onServer: string): string {
  return useSyncExternalStore(neverChanges, read, () => onServer);
}
