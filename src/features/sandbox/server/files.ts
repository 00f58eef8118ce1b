import type { Actor } from "@/access/actor";
import { loadTopic, visibleAmong } from "@/access/conversations";
import type { Conversation } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import { resolvePath } from "@/lib/file-links";
import type { PrivateSource } from "@/lib/private-data";
import { storableText } from "@/lib/storable-text";
import { db, type Transaction } from "@/server/database/client";
import { toPage } from "@/server/database/queries";
import { settings } from "@/server/settings";
import { checkedPath, isSkillPath, pathFault, uploadPath } from "../paths";
import { BYTE_ORDER_MARK, decodeStart, type Entries, type Entry, isAFolder } from "../rules";
import type { FilePath, FilePreview, FileRef, FilesPage, ListFiles, OriginalView, Upload } from "../schema";
import { readableScope, scopeOf, writableScope } from "./access";
import { markAsUploads } from "./originals";
import { readSkillContent, readSkillEntries } from "./skill-files";
import { changeSandbox, findSandboxId, readContent, readEntries, readSlice, withSandbox } from "./store";

const PREVIEW_BYTES = 16_000;

const noSuchFile = (path: string): AppError =>
  new AppError("not_found", "sandbox.errors.notFound", { values: { path } });

export function fileAt(entries: Entries, path: string): Entry {
  const entry = entries.get(path);
  if (path === "" || entry?.isFolder) throw isAFolder(path);
  if (!entry) throw noSuchFile(path);
  return entry;
}

function skillPathIn(ref: FileRef): string | null {
  const path = resolvePath(storableText(ref.path));
  return isSkillPath(path) ? path : null;
}

async function loadFile(actor: Actor, ref: FileRef): Promise<{ sandboxId: string | null; file: Entry }> {
  const sandboxId = await findSandboxId(db(), await readableScope(db(), actor, ref));
  const path = checkedPath(ref.path);
  return { sandboxId, file: fileAt(await readEntries(db(), sandboxId, [path]), path) };
}

export async function listFiles(actor: Actor, { limit, cursor, ...ref }: ListFiles): Promise<FilesPage> {
  const scope = await readableScope(db(), actor, ref);
  const sandbox = await db().sandbox.findFirst({ where: scope });
  const rows = sandbox
    ? await db().sandboxFile.findMany({
        where: { sandboxId: sandbox.id, content: { not: null }, path: { gt: cursor ?? "" } },
        select: { path: true, bytes: true, updatedAt: true },
        orderBy: { path: "asc" },
        take: limit + 1,
      })
    : [];
  const files = rows.map((row) => ({ ...row, updatedAt: row.updatedAt.toISOString() }));
  return {
    ...toPage(files, limit, ({ path }) => path),
    originals: sandbox ? await listOriginals(sandbox.id) : [],
    belongsTo: "topicId" in scope ? "topic" : "taskId" in scope ? "task" : "conversation",
    usedBytes: sandbox?.bytes ?? 0,
    limitBytes: settings().CARILLON_MAX_SANDBOX_BYTES,
  };
}

async function listOriginals(sandboxId: string): Promise<OriginalView[]> {
  const rows = await db().$queryRaw<(Omit<OriginalView, "uploadedAt"> & { uploadedAt: Date })[]>`
    SELECT path, original.bytes, uploaded_at AS "uploadedAt", file.content IS NULL AS "isRemoved"
    FROM sandbox_originals original LEFT JOIN sandbox_files file USING (sandbox_id, path)
    WHERE sandbox_id = ${sandboxId}::uuid ORDER BY path`;
  return rows.map((row) => ({ ...row, uploadedAt: row.uploadedAt.toISOString() }));
}

/** Everything under a folder, at any depth. For a file, that file. */
export async function listUnder(actor: Actor, ref: FileRef): Promise<Entry[]> {
  const scope = await readableScope(db(), actor, ref);
  const inSkill = skillPathIn(ref);
  const path = inSkill ?? checkedPath(ref.path);
  const entries = await (inSkill ? readSkillEntries(actor, path) : readEntries(db(), await findSandboxId(db(), scope)));
  if (path === "") return [...entries.values()];
  const entry = entries.get(path);
  if (!entry) throw noSuchFile(path);
  return entry.isFolder ? [...entries.values()].filter((other) => other.path.startsWith(`${path}/`)) : [entry];
}

export async function previewFile(actor: Actor, ref: FileRef): Promise<FilePreview> {
  const { sandboxId, file } = await loadFile(actor, ref);
  const isCut = file.bytes > PREVIEW_BYTES;
  return { text: decodeStart(await readSlice(sandboxId, file, 0, PREVIEW_BYTES), isCut), isCut };
}

export async function openFile(actor: Actor, ref: FileRef): Promise<{ file: Entry; content: AsyncGenerator<Buffer> }> {
  const inSkill = skillPathIn(ref);
  if (inSkill) {
    await readableScope(db(), actor, ref);
    const file = fileAt(await readSkillEntries(actor, inSkill), inSkill);
    return { file, content: readSkillContent(actor, file) };
  }
  const { sandboxId, file } = await loadFile(actor, ref);
  return { file, content: readContent(sandboxId, file) };
}

/** The path at which to write a file. */
export function filePath(typed: string): string {
  const path = checkedPath(typed);
  if (path === "" || typed.endsWith("/")) throw isAFolder(path);
  return path;
}

/** `replacedUploads` is the path again if that was an upload, which can be restored. */
export async function writeFile(
  actor: Actor,
  ref: { conversationId: string; path: string },
  content: Uint8Array,
  privateData: PrivateSource[] = ["upload"],
): Promise<{ path: string; replacedUploads: string[] }> {
  const path = filePath(ref.path);
  return {
    path,
    replacedUploads: await changeSandbox(
      actor,
      ref.conversationId,
      () => [{ kind: "write", path, content }],
      privateData,
    ),
  };
}

/** False if there is no such file. */
export async function hasByteOrderMark(actor: Actor, ref: FileRef): Promise<boolean> {
  const sandboxId = await findSandboxId(db(), await readableScope(db(), actor, ref));
  const [file] = (await readEntries(db(), sandboxId, [checkedPath(ref.path)])).values();
  return file?.isFolder === false && (await readSlice(sandboxId, file, 0, 3)).toString() === BYTE_ORDER_MARK;
}

/** Calls `receive` for the content only once the actor is known to be allowed. `within` shares its transaction. */
export async function uploadFile(
  actor: Actor,
  { name, ...ref }: Upload,
  receive: () => Promise<Uint8Array>,
  within?: (tx: Transaction, path: string) => Promise<void>,
): Promise<FilePath> {
  const scope = await writableScope(db(), actor, ref);
  if ("topicId" in scope && (await loadTopic(db(), actor, scope.topicId)).archivedAt)
    throw new AppError("conflict", "conversations.topics.errors.archived");
  const content = await receive();
  return withSandbox(actor, ref, async ({ tx, id, current, apply }) => {
    const free = uploadPath(name, (candidate) => current.has(candidate));
    await apply([{ kind: "write", path: free, content }]);
    await markAsUploads(tx, id, [free]);
    // A task's prompt names its input, so the newer file takes the name, or every run would read the older.
    const path = "taskId" in ref ? uploadPath(name, (candidate) => current.get(candidate)?.isFolder === true) : free;
    if (path !== free) await swapPaths(tx, id, path, free);
    await within?.(tx, path);
    return { path };
  });
}

async function swapPaths(tx: Transaction, sandboxId: string, first: string, second: string): Promise<void> {
  // No file has the empty path.
  for (const [from, path] of [
    [first, ""],
    [second, first],
    ["", second],
  ]) {
    const move = { where: { sandboxId, path: from }, data: { path } };
    await tx.sandboxFile.updateMany(move);
    await tx.sandboxOriginal.updateMany(move);
  }
}

/** What a person deletes is gone, with its original if it has one. */
export function deleteFile(actor: Actor, ref: FileRef): Promise<void> {
  return withSandbox(actor, ref, async ({ tx, id, current, apply }) => {
    const path = checkedPath(ref.path);
    const { count } = await tx.sandboxOriginal.deleteMany({ where: { sandboxId: id, path } });
    if (count === 0 || current.get(path)?.isFolder === false)
      await apply([{ kind: "remove", path: fileAt(current, path).path }]);
  });
}

/** Puts an upload back as it was, in place of what the agent made of it. */
export function restoreFile(actor: Actor, ref: FileRef): Promise<FilePath> {
  return withSandbox(actor, ref, async ({ tx, id, apply }) => {
    const path = checkedPath(ref.path);
    const original = await tx.sandboxOriginal.findFirst({ where: { sandboxId: id, path }, select: { bytes: true } });
    if (!original) throw new AppError("not_found", "sandbox.errors.noOriginal", { values: { path } });
    await apply([{ kind: "restore", path, bytes: original.bytes }]);
    await markAsUploads(tx, id, [path]);
    return { path };
  });
}

/** Those of `paths` that are files within the actor's reach, each once, in the order given and as they are stored. */
export async function existingPaths(
  tx: Transaction,
  actor: Actor,
  conversation: Conversation,
  paths: string[],
): Promise<string[]> {
  const { id } = conversation;
  const wanted = [...new Set(paths.map(resolvePath))].filter((path) => !pathFault(path));
  if (wanted.length === 0 || !(await visibleAmong(tx, actor, [id])).has(id)) return [];
  const entries = await readEntries(tx, await findSandboxId(tx, await scopeOf(tx, conversation)), wanted);
  return wanted.filter((path) => entries.get(path)?.isFolder === false);
}
