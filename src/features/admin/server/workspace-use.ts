import type { UserCaller } from "@/access/caller";
import { Prisma } from "@/generated/prisma/client";
import type { Page } from "@/lib/schemas";
import { DAY, dateText } from "@/lib/time/wall-time";
import { db } from "@/server/database/client";
import { numericCursor, toPage } from "@/server/database/queries";
import { hasWords } from "@/server/database/search";
import type { ListWorkspaces, WorkspaceUse } from "../schema";
import { USE_DAYS } from "../use-days";
import { requireInstanceAdmin } from "./users";

/** The heaviest users of the instance's model first. That order keeps moving, so the cursor is only a place in it. */
export async function listWorkspaces(
  admin: UserCaller,
  { search, limit, cursor }: ListWorkspaces,
): Promise<Page<WorkspaceUse>> {
  const now = admin.clock();
  await requireInstanceAdmin(admin);
  const offset = numericCursor(cursor) ?? 0;
  const rows = await db().$queryRaw<WorkspaceUse[]>`
    SELECT w.id, w.name, users.email AS "ownerEmail", w.task_count AS tasks, used.*,
           (SELECT count(*)::int FROM members WHERE workspace_id = w.id) AS members
    FROM workspaces w
    JOIN members owner ON owner.workspace_id = w.id AND owner.role = 'owner'
    JOIN users ON users.id = owner.user_id,
    LATERAL (
      SELECT coalesce(sum(instance_calls), 0)::float8 AS calls, coalesce(sum(instance_tokens), 0)::float8 AS tokens,
             coalesce(sum(instance_usd), 0) AS usd
      FROM usage_days WHERE workspace_id = w.id AND day > ${dateText(+now - USE_DAYS * DAY)}::date AND instance_calls > 0
    ) used
    WHERE w.deleted_at IS NULL AND ${hasWords(Prisma.sql`w.name || ' ' || users.email`, search)}
    ORDER BY used.tokens DESC, w.id OFFSET ${offset} LIMIT ${limit + 1}`;
  return toPage(rows, limit, () => String(offset + limit));
}
