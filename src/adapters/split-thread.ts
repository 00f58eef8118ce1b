import type { Message } from "./adapter";
import { adapterOf } from "./adapters";

/** The entry point of the threads that render long messages. */
export default function split({ kind, message }: { kind: string; message: Message }): string[] {
  const adapter = adapterOf(kind);
  if (!adapter) throw new Error(`No adapter is of the kind ${kind}.`);
  return adapter.split(message);
}
