import { v7 as uuid } from "uuid";
import type { Run } from "@/generated/prisma/client";
import type { Transaction } from "@/server/database/client";

/** Puts a result in its owner's inbox. An owner who has left has none, which must not fail the run. */
export async function fileResult(
  tx: Transaction,
  run: Pick<Run, "id" | "workspaceId" | "ownerId">,
  now: Date,
): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO inbox_items (id, workspace_id, user_id, kind, run_id, created_at)
    SELECT ${uuid()}::uuid, workspace_id, user_id, 'result', ${run.id}::uuid, ${now}
    FROM members WHERE workspace_id = ${run.workspaceId}::uuid AND user_id = ${run.ownerId}::uuid`;
}
