import type { Actor } from "@/access/actor";
import { AppError } from "@/lib/errors";
import type { PrivateSource } from "@/lib/private-data";
import { announceChange } from "@/server/changes";
import { type Database, db, type Transaction, transaction } from "@/server/database/client";
import { settings } from "@/server/settings";
import { applyChanges, type Change, type Entries, type Entry, totalBytes } from "../rules";
import type { SandboxRef } from "../schema";
import { type SandboxScope, writableScope } from "./access";
import { evictionsFor } from "./eviction";
import { dropOldest, dropUnneeded, keepOriginals } from "./originals";
import { PART_BYTES, type Stored, sliceOfFile, storeParts, tooMuchForRows } from "./parts";
import { markFiles } from "./private-files";
import { openWritersOf, recordWriter } from "./writers";

/** The sandbox's id is null until its first write. */
export async function findSandboxId(tx: Database, scope: SandboxScope): Promise<string | null> {
  return (await tx.sandbox.findFirst({ where: scope }))?.id ?? null;
}

/** Every entry, or the ones at `paths`, in order and without content. */
export async function readEntries(tx: Database, sandboxId: string | null, paths?: string[]): Promise<Entries> {
  const rows = await tx.$queryRaw<Entry[]>`
    SELECT path, content IS NULL AS "isFolder", bytes, (extract(epoch FROM updated_at) * 1000)::float8 AS version
    FROM sandbox_files
    WHERE sandbox_id = ${sandboxId}::uuid AND (${!paths} OR path = ANY(${paths ?? []}::text[]))
    ORDER BY path`;
  return new Map(rows.map((entry) => [entry.path, entry]));
}

/** Fails rather than mix two versions of a file. */
export async function readSlice(sandboxId: string | null, file: Entry, start: number, length: number): Promise<Buffer> {
  const [row] = await db().$queryRaw<{ slice: string }[]>`
    SELECT ${sliceOfFile(start, length)} AS slice FROM sandbox_files file
    WHERE sandbox_id = ${sandboxId}::uuid AND path = ${file.path} AND updated_at = ${new Date(file.version)}`;
  if (!row) throw new AppError("conflict", "sandbox.errors.disturbed", { values: { path: file.path } });
  return Buffer.from(row.slice, "base64");
}

export async function* readContent(sandboxId: string | null, file: Entry): AsyncGenerator<Buffer> {
  for (let start = 0; start < file.bytes; start += PART_BYTES) {
    yield await readSlice(sandboxId, file, start, PART_BYTES);
  }
}

/** A sandbox while one writer has it. `apply` saves a set of changes, and is called once at most. */
type Locked = {
  tx: Transaction;
  id: string;
  scope: SandboxScope;
  current: Entries;
  apply(changes: Change[]): Promise<void>;
};

/** Rolls back a transaction that has found out, after all its checks, that it has much to write. */
class NeedsParts extends Error {
  constructor(readonly contents: Uint8Array[]) {
    super();
  }
}

/**
 * All of `work` is saved, or none. Writers to one sandbox take turns, on every server. If it writes much, it is run
 * again once that is stored in parts, and must then give the very same arrays of bytes.
 */
export async function withSandbox<T>(actor: Actor, ref: SandboxRef, work: (sandbox: Locked) => Promise<T>): Promise<T> {
  return tryWithSandbox(actor, ref, work).catch(async (error) => {
    if (!(error instanceof NeedsParts)) throw error;
    return tryWithSandbox(actor, ref, work, await storeParts(error.contents));
  });
}

async function tryWithSandbox<T>(
  actor: Actor,
  ref: SandboxRef,
  work: (sandbox: Locked) => Promise<T>,
  stored?: Map<Uint8Array, Stored>,
): Promise<T> {
  const result = await transaction(async (tx) => {
    const scope = await writableScope(tx, actor, ref);
    const id = await lockSandbox(tx, actor, scope);
    const current = await readEntries(tx, id);
    const apply = async (changes: Change[]): Promise<void> => {
      const next = applyChanges(current, changes, settings().CARILLON_MAX_SANDBOX_BYTES, new Date());
      const large = stored
        ? []
        : tooMuchForRows(changes.flatMap((change) => ("content" in change ? [change.content] : [])));
      if (large.length > 0) throw new NeedsParts(large);
      await save(tx, id, changes, current, next, stored);
      await tx.sandbox.update({ where: { id }, data: { bytes: totalBytes(next) } });
    };
    return work({ tx, id, scope, current, apply });
  });
  announceChange(actor.workspaceId);
  return result;
}

/** Saves the agent's changes that `decide` returns. Gives the uploads that they replaced or removed. */
export function changeSandbox(
  actor: Actor,
  conversationId: string,
  decide: (current: Entries) => Change[],
  privateData: PrivateSource[] = [],
): Promise<string[]> {
  return withSandbox(actor, { conversationId }, async ({ tx, id, scope, current, apply }) => {
    const changes = decide(current);
    const touched = changes.map(({ path }) => path).filter((path) => current.has(path));
    const kept = touched.length > 0 ? await keepOriginals(tx, id, touched) : [];
    const earlierWriters = await openWritersOf(tx, id, touched);
    const evictions = "taskId" in scope ? await evictionsFor(tx, id, current, changes) : [];
    await apply([...evictions, ...changes]);
    await markFiles(tx, id, changes, privateData);
    await recordWriter(tx, id, conversationId, changes, earlierWriters);
    if (kept.length === 0) return [];
    const changed = await dropUnneeded(tx, id, kept);
    await dropOldest(tx, id);
    return changed;
  });
}

async function lockSandbox(tx: Transaction, { workspaceId }: Actor, scope: SandboxScope): Promise<string> {
  await tx.sandbox.createMany({ data: { workspaceId, ...scope }, skipDuplicates: true });
  const [sandbox] = await tx.sandbox.updateManyAndReturn({ where: scope, data: { bytes: { increment: 0 } } });
  if (!sandbox) throw new AppError("not_found", "conversations.errors.notFound");
  return sandbox.id;
}

async function save(
  tx: Transaction,
  id: string,
  changes: Change[],
  current: Entries,
  next: Entries,
  stored?: Map<Uint8Array, Stored>,
): Promise<void> {
  const copies = changes.filter((change) => change.kind === "copy");
  if (copies.length > 0) {
    // First, and in one statement, so that each copy reads its source as it was.
    await tx.$executeRaw`
      INSERT INTO sandbox_files (sandbox_id, path, content, parts_id, bytes, updated_at)
      SELECT source.sandbox_id, wanted.path, source.content, source.parts_id, source.bytes,
             to_timestamp(wanted.version / 1000)
      FROM unnest(${copies.map(({ path }) => path)}::text[], ${copies.map(({ from }) => from)}::text[],
        ${copies.map(({ path }) => next.get(path)?.version)}::float8[]) AS wanted (path, source_path, version)
      JOIN sandbox_files source ON source.sandbox_id = ${id}::uuid AND source.path = wanted.source_path
      ON CONFLICT (sandbox_id, path)
      DO UPDATE SET content = excluded.content, bytes = excluded.bytes, updated_at = excluded.updated_at,
        parts_id = excluded.parts_id, is_upload = false`;
  }

  const copied = new Set(copies.map(({ path }) => path));
  const isReplaced = (path: string): boolean => current.get(path) !== next.get(path) && !copied.has(path);
  await tx.sandboxFile.deleteMany({ where: { sandboxId: id, path: { in: [...current.keys()].filter(isReplaced) } } });

  const contents = new Map(
    changes.flatMap((change) => (change.kind === "write" ? [[change.path, change.content]] : [])),
  );
  const data = [...next.values()]
    .filter(({ path }) => isReplaced(path))
    .map(({ path, bytes, version }) => {
      const whole = contents.get(path);
      const { partsId, digest } = (whole && stored?.get(whole)) ?? {};
      const content = (digest ?? whole) as Uint8Array<ArrayBuffer> | undefined;
      return { sandboxId: id, path, content, partsId, bytes, updatedAt: new Date(version) };
    });
  if (data.length > 0) await tx.sandboxFile.createMany({ data });
  for (const { path } of changes.filter(({ kind }) => kind === "restore")) {
    await tx.$executeRaw`
      UPDATE sandbox_files file SET content = original.content, parts_id = original.parts_id FROM sandbox_originals original
      WHERE file.sandbox_id = ${id}::uuid AND file.path = ${path} AND original.sandbox_id = file.sandbox_id
        AND original.path = file.path`;
  }
}
