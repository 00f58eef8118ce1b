// An upload may be someone's only copy, so it is set aside before the agent replaces or removes it.
import type { Transaction } from "@/server/database/client";
import { settings } from "@/server/settings";
import { digestOf } from "./parts";

/** Sets aside those of `paths` that are uploads, as yet untouched, and returns them. */
export async function keepOriginals(tx: Transaction, sandboxId: string, paths: string[]): Promise<string[]> {
  const kept = await tx.$queryRaw<{ path: string }[]>`
    INSERT INTO sandbox_originals (sandbox_id, path, content, parts_id, bytes, uploaded_at, kept_at)
    SELECT sandbox_id, path, content, parts_id, bytes, updated_at, clock_timestamp() FROM sandbox_files
    WHERE sandbox_id = ${sandboxId}::uuid AND is_upload AND path = ANY(${paths}::text[])
    RETURNING path`;
  return kept.map(({ path }) => path);
}

/** Those of `paths` that hold what was uploaded there count as untouched again. Returns the others. */
export async function dropUnneeded(tx: Transaction, sandboxId: string, paths: string[]): Promise<string[]> {
  const same = await tx.$queryRaw<{ path: string }[]>`
    SELECT path FROM sandbox_files file JOIN sandbox_originals original USING (sandbox_id, path)
    WHERE sandbox_id = ${sandboxId}::uuid AND path = ANY(${paths}::text[]) AND file.bytes = original.bytes
      AND ${digestOf("file")} = ${digestOf("original")}`;
  const untouched = new Set(same.map(({ path }) => path));
  await markAsUploads(tx, sandboxId, [...untouched]);
  return paths.filter((path) => !untouched.has(path));
}

export async function markAsUploads(tx: Transaction, sandboxId: string, paths: string[]): Promise<void> {
  const where = { sandboxId, path: { in: paths } };
  await tx.sandboxOriginal.deleteMany({ where });
  await tx.sandboxFile.updateMany({ where, data: { isUpload: true, privateData: ["upload"] } });
}

/** Originals have as much room again as the sandbox, so that keeping one never makes a command fail. */
export async function dropOldest(tx: Transaction, sandboxId: string): Promise<void> {
  await tx.$executeRaw`
    DELETE FROM sandbox_originals WHERE sandbox_id = ${sandboxId}::uuid AND path IN (
      SELECT path FROM (
        SELECT path, sum(bytes) OVER (ORDER BY kept_at DESC, path) AS with_newer
        FROM sandbox_originals WHERE sandbox_id = ${sandboxId}::uuid
      ) sized WHERE with_newer > ${settings().CARILLON_MAX_SANDBOX_BYTES}::bigint
    )`;
}
