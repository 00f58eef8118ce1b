import { createHash } from "node:crypto";
import type { ToolContext } from "@/agent/tool-source";
import { carried } from "@/lib/private-data";
import { settings } from "@/server/settings";
import { slicesOf } from "@/server/slices";
import { type Change, type Entries, totalBytes } from "../../rules";
import { changeSandbox } from "../store";

// A result that is too large to show is saved without being asked for, so it has to go without being asked too.

const SHARE_OF_SANDBOX = 1 / 4;
const MAX_FILES = 200;
/** Longer than a run may wait for an approval. */
const KEPT_MS = 2 * 24 * 3600 * 1000;
const AUTOMATIC = /^tmp\/results\/[\da-f]{10}\.\w+$/;

/** Named by its content, so that a call that is repeated leaves one file and gives the same result. */
export async function automaticPath(bytes: Uint8Array, extension: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const { start, end } of slicesOf(bytes)) hash.update(bytes.subarray(start, end));
  return `tmp/results/${hash.digest("hex").slice(0, 10)}.${extension}`;
}

/** Removes the automatic files that are old, and then the oldest until the new files have room. */
export function makeRoom(current: Entries, adding: Map<string, number>, limitBytes: number, now: Date): Change[] {
  const staying = new Map([...current].filter(([path]) => !adding.has(path)));
  const automatic = [...staying.values()].filter(({ path, isFolder }) => !isFolder && AUTOMATIC.test(path));
  const sumOf = (sizes: number[]): number => sizes.reduce((sum, size) => sum + size, 0);
  const newAutomatic = [...adding].filter(([path]) => AUTOMATIC.test(path)).map(([, bytes]) => bytes);
  const others = totalBytes(staying) - sumOf(automatic.map(({ bytes }) => bytes)) + sumOf([...adding.values()]);

  let room = Math.min(limitBytes - others, limitBytes * SHARE_OF_SANDBOX - sumOf(newAutomatic));
  return automatic
    .sort((a, b) => b.version - a.version)
    .filter(({ bytes, version }, newer) => {
      room -= bytes;
      return room < 0 || newer + newAutomatic.length >= MAX_FILES || +now - version > KEPT_MS;
    })
    .map(({ path }) => ({ kind: "remove", path }));
}

/** Gives the uploads that the files replaced. */
export function saveWithRoom(
  { owner, conversation, privateData }: ToolContext,
  files: { path: string; bytes: Uint8Array }[],
): Promise<string[]> {
  const sizes = new Map(files.map(({ path, bytes }) => [path, bytes.length]));
  return changeSandbox(
    owner,
    conversation.id,
    (current) => [
      ...makeRoom(current, sizes, settings().CARILLON_MAX_SANDBOX_BYTES, new Date()),
      ...files.map(({ path, bytes }) => ({ kind: "write" as const, path, content: bytes })),
    ],
    carried(privateData.sources),
  );
}
