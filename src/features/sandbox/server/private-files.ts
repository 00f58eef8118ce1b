import type { PrivateSource } from "@/lib/private-data";
import { db, type Transaction } from "@/server/database/client";
import type { Change } from "../rules";
import type { SandboxScope } from "./access";

// A file that a person uploaded, or that a run wrote while it held private data, is private data itself.

type PrivateFile = { path: string; privateData: string[] };

export function scopeOf({ id, topicId }: { id: string; topicId: string | null }): SandboxScope {
  return topicId ? { topicId } : { conversationId: id };
}

export function privateFilesIn(scope: SandboxScope): Promise<PrivateFile[]> {
  return db().sandboxFile.findMany({
    where: { sandbox: scope, privateData: { isEmpty: false } },
    select: { path: true, privateData: true },
  });
}

export function sourcesOf(files: PrivateFile[], paths: string[]): string[] {
  const wanted = new Set(paths);
  return files.filter(({ path }) => wanted.has(path)).flatMap(({ privateData }) => privateData);
}

/** A run can put private data in a name as well, which any listing shows. */
export function sourcesNamedIn(files: PrivateFile[], shown: string): string[] {
  return files
    .filter(({ path, privateData }) => privateData.includes("carried") && shown.includes(path.replace(/.*\//, "")))
    .flatMap(({ privateData }) => privateData);
}

export async function markFiles(
  tx: Transaction,
  sandboxId: string,
  changes: Change[],
  privateData: PrivateSource[],
): Promise<void> {
  const paths = changes.filter(({ kind }) => kind !== "remove").map(({ path }) => path);
  if (privateData.length === 0 || paths.length === 0) return;
  await tx.sandboxFile.updateMany({ where: { sandboxId, path: { in: paths } }, data: { privateData } });
}

/** The lines that hold this ASCII text, in the files that no run wrote while it held private data. */
export async function cleanLinesWith(scope: SandboxScope, text: string): Promise<string[]> {
  const sandbox = await db().sandbox.findUnique({ where: scope, select: { id: true } });
  const lines = await db().$queryRaw<{ bytes: Uint8Array }[]>`
    SELECT decode(line, 'escape') AS bytes
    FROM sandbox_files, unnest(string_to_array(encode(content, 'escape'), chr(10))) AS line
    WHERE sandbox_id = ${sandbox?.id ?? null}::uuid AND NOT 'carried' = ANY(private_data)
      AND position(convert_to(${text}, 'UTF8') IN content) > 0 AND strpos(line, ${text}) > 0`;
  return lines.map(({ bytes }) => Buffer.from(bytes).toString());
}
