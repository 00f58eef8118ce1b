import { AppError } from "@/lib/errors";
import { sizeValues } from "@/lib/sizes";
import { parentOf, pathFault } from "./paths";

/** Files and folders together. */
export const MAX_ENTRIES = 5000;
export const BYTE_ORDER_MARK = "\ufeff";

/** `version` is the time of the last write in milliseconds, and grows with each. */
export type Entry = { path: string; isFolder: boolean; bytes: number; version: number };
export type Entries = Map<string, Entry>;

export type Change =
  | { kind: "write"; path: string; content: Uint8Array }
  | { kind: "copy"; path: string; from: string }
  | { kind: "restore"; path: string; bytes: number }
  | { kind: "folder"; path: string }
  | { kind: "remove"; path: string };

export function totalBytes(entries: Entries): number {
  return [...entries.values()].reduce((sum, { bytes }) => sum + bytes, 0);
}

/** Refuses changes that were worked out from `seen`, if someone has since changed a file that they touch. */
export function checkUndisturbed(seen: Entries, current: Entries, changes: Change[]): void {
  const versionOf = (entry?: Entry): number | null => (entry && !entry.isFolder ? entry.version : null);
  const path = changes
    .flatMap((change) => (change.kind === "copy" ? [change.path, change.from] : [change.path]))
    .find((touched) => versionOf(seen.get(touched)) !== versionOf(current.get(touched)));
  if (path !== undefined) throw new AppError("conflict", "sandbox.errors.disturbed", { values: { path } });
}

/** The entries after the changes, with every folder that they need. An entry that stays is the same object. */
export function applyChanges(current: Entries, changes: Change[], limitBytes: number, now: Date): Entries {
  const next = new Map(current);
  const put = (path: string, isFolder: boolean, bytes = 0): void => {
    const fault = pathFault(path);
    if (fault) throw fault;
    next.set(path, { path, isFolder, bytes, version: Math.max(+now, (current.get(path)?.version ?? 0) + 1) });
    if (next.size > MAX_ENTRIES) {
      throw new AppError("too_large", "sandbox.errors.tooManyFiles", { values: { limit: MAX_ENTRIES } });
    }
  };
  const needFolder = (path: string): void => {
    const entry = next.get(path);
    if (entry?.isFolder === false) throw new AppError("conflict", "sandbox.errors.notAFolder", { values: { path } });
    if (!entry && path !== "") put(path, true);
  };

  for (const { kind, path } of changes) if (kind === "remove") next.delete(path);
  for (const change of changes) {
    if (change.kind === "remove") continue;
    const { path } = change;
    if (change.kind === "folder") needFolder(path);
    else if (path === "" || next.get(path)?.isFolder) throw isAFolder(path);
    else if (change.kind === "restore") put(path, false, change.bytes);
    else put(path, false, change.kind === "write" ? change.content.length : current.get(change.from)?.bytes);
  }
  // This also meets the folders that it adds, and brings back a removed one that another run has put a file in.
  for (const path of next.keys()) needFolder(parentOf(path));

  // A sandbox that is over a lowered limit may still shrink.
  if (totalBytes(next) > Math.max(limitBytes, totalBytes(current))) {
    throw new AppError("too_large", "sandbox.errors.full", { values: sizeValues(limitBytes) });
  }
  return next;
}

export function isAFolder(path: string): AppError {
  return new AppError("invalid", "sandbox.errors.isAFolder", { values: { path: path || "/" } });
}

/** The text that the start of a file holds, less a character that is cut. Null if it isn't UTF-8 text. */
export function decodeStart(bytes: Uint8Array, isCut: boolean): string | null {
  try {
    return bytes.includes(0) ? null : new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: isCut });
  } catch {
    return null;
  }
}
