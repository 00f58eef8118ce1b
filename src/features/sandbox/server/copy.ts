import type { Actor } from "@/access/actor";
import { AppError } from "@/lib/errors";
import { eachSlice } from "@/server/database/bulk";
import { db } from "@/server/database/client";
import { readableScope } from "./access";
import { findSandboxId, readEntries } from "./store";

const FILES_AT_ONCE = 20;

/**
 * Gives a new conversation, outside any topic, a copy of the files that a task's runs use, with their marks of private
 * data. It copies a few files at a time, so call it outside any transaction, and before a run starts there.
 */
export async function copyTaskFiles(actor: Actor, taskId: string, conversationId: string): Promise<void> {
  const scope = await readableScope(db(), actor, { taskId }).catch((error) =>
    // A task that has lost its topic or conversation has no files.
    error instanceof AppError && error.code === "not_found" ? null : Promise.reject(error),
  );
  const sourceId = scope && (await findSandboxId(db(), scope));
  if (!sourceId) return;
  const { id } = await db().sandbox.create({ data: { workspaceId: actor.workspaceId, conversationId } });
  await eachSlice(
    [...(await readEntries(db(), sourceId)).values()],
    async (batch) => {
      await db().$executeRaw`
      WITH copied AS (
        INSERT INTO sandbox_files (sandbox_id, path, content, parts_id, bytes, is_upload, updated_at, private_data, writers)
        SELECT ${id}::uuid, path, content, parts_id, bytes, is_upload, updated_at, private_data, writers
        FROM sandbox_files
        WHERE sandbox_id = ${sourceId}::uuid AND path = ANY(${batch.map(({ path }) => path)}::text[])
        RETURNING bytes
      )
      UPDATE sandboxes SET bytes = bytes + (SELECT coalesce(sum(bytes), 0) FROM copied) WHERE id = ${id}::uuid`;
    },
    FILES_AT_ONCE,
  );
}
