import { useSyncExternalStore } from "react";
import { onStored, readStored, store } from "@/lib/tab-storage";
import { useWorkspace } from "../workspace/workspace-context";

type Update<Value> = Value | null | ((draft: Value | null) => Value | null);

/**
 * State for what has been typed and not yet saved. It outlasts navigation and reloads, for this member in this tab.
 * Null means that there is none. It is stored as JSON, so keep secrets out of it, and rename it if its shape changes.
 */
export function useDraft<Value>(name: string): [Value | null, (update: Update<Value>) => void] {
  const { userId, slug } = useWorkspace();
  const key = `draft/${userId}/${slug}/${name}`;
  const read = (): Value | null => readStored<Value>(key);
  const draft = useSyncExternalStore(onStored, read, () => null);
  return [draft, (update) => store(key, update instanceof Function ? update(read()) : update)];
}
