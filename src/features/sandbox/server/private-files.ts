import { NIL } from "uuid";
import type { PrivateSource } from "@/lib/private-data";
import { eachSlice } from "@/server/database/bulk";
import { db, type Transaction } from "@/server/database/client";
import { nameOf } from "../paths";
import type { Change } from "../rules";
import { type SandboxScope, scopeOf } from "./access";
import { linesOfParts, partsHold } from "./parts";

// A file that a person uploaded, or that a run wrote while it held private data, is private data itself.

/** Past this, every name counts as shown, since looking for them would hold up the server. */
const MAX_SEARCHED_CHARS = 200_000_000;

type PrivateFile = { path: string; privateData: string[] };

async function scopeAt(conversationId: string): Promise<SandboxScope> {
  const conversation = await db().conversation.findUnique({ where: { id: conversationId } });
  return conversation ? scopeOf(db(), conversation) : { conversationId };
}

/** In the sandbox that this conversation uses. */
export async function privateFilesIn(conversationId: string): Promise<PrivateFile[]> {
  return db().sandboxFile.findMany({
    where: { sandbox: await scopeAt(conversationId), privateData: { isEmpty: false } },
    select: { path: true, privateData: true },
  });
}

export function sourcesOf(files: PrivateFile[], paths: string[]): string[] {
  const wanted = new Set(paths);
  return files.filter(({ path }) => wanted.has(path)).flatMap(({ privateData }) => privateData);
}

/** A run can put private data in a name as well, which any listing shows. */
export function sourcesNamedIn(files: PrivateFile[], shown: string): string[] {
  const mayShow = (path: string): boolean =>
    files.length * shown.length > MAX_SEARCHED_CHARS || shown.includes(nameOf(path));
  return files
    .filter(({ path, privateData }) => privateData.includes("carried") && mayShow(path))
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
export async function cleanLinesWith(conversationId: string, text: string): Promise<string[]> {
  const sandbox = await db().sandbox.findFirst({ where: await scopeAt(conversationId), select: { id: true } });
  const files = await db().sandboxFile.findMany({
    where: { sandboxId: sandbox?.id ?? NIL, NOT: { privateData: { has: "carried" } }, bytes: { gt: 0 } },
    select: { path: true, partsId: true, bytes: true },
  });
  const lines: string[] = [];
  await eachSlice(files, async (some) => {
    const paths = some.map(({ path }) => path);
    const found = await db().$queryRaw<{ bytes: Uint8Array }[]>`
      SELECT decode(line, 'escape') AS bytes
      FROM sandbox_files, unnest(string_to_array(encode(content, 'escape'), chr(10))) AS line
      WHERE sandbox_id = ${sandbox?.id}::uuid AND path = ANY(${paths}::text[]) AND NOT 'carried' = ANY(private_data)
        AND parts_id IS NULL AND position(convert_to(${text}, 'UTF8') IN content) > 0 AND strpos(line, ${text}) > 0`;
    for (const { bytes } of found) lines.push(Buffer.from(bytes).toString());
  });
  for (const { partsId, bytes } of files) {
    if (partsId && (await partsHold(partsId, bytes, text)))
      for await (const line of linesOfParts(partsId, bytes)) if (line.includes(text)) lines.push(line);
  }
  return lines;
}
