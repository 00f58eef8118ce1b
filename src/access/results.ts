import { Prisma } from "@/generated/prisma/client";
import type { Database } from "@/server/database/client";
import type { Actor } from "./actor";
import { visibleTo } from "./conversations";

type Reader = Pick<Actor, "workspaceId" | "userId">;

/**
 * It takes both the run's setting and its task's, so widening a task leaves its earlier runs as they were, and
 * narrowing it hides them all.
 */
export const OPEN_TO_WORKSPACE = {
  conversation: { deletedAt: null },
  visibleToWorkspace: true,
  task: { visibleToWorkspace: true },
} satisfies Prisma.RunWhereInput;

/** The runs whose result, files and cause a member may read. A trace is only ever for its conversation's readers. */
export function resultsReadBy(reader: Reader): Prisma.RunWhereInput {
  return { workspaceId: reader.workspaceId, OR: [{ conversation: visibleTo(reader) }, OPEN_TO_WORKSPACE] };
}

export async function readableAmong(tx: Database, reader: Reader, runIds: string[]): Promise<Set<string>> {
  if (runIds.length === 0) return new Set();
  const runs = await tx.run.findMany({ where: { id: { in: runIds }, ...resultsReadBy(reader) }, select: { id: true } });
  return new Set(runs.map(({ id }) => id));
}

/**
 * The same rule for a member of the run's workspace, in a statement that has `runs`, its `task`, and its conversation
 * as `place`. A run that has no conversation is judged by where it would have run.
 */
export function readsResultSql(userId: Prisma.Sql): Prisma.Sql {
  const topicId = Prisma.sql`CASE WHEN place.id IS NULL THEN task.topic_id ELSE place.topic_id END`;
  return Prisma.sql`(
    task.visible_to_workspace IS TRUE AND (runs.visible_to_workspace OR runs.started_at IS NULL)
    OR CASE WHEN ${topicId} IS NULL THEN coalesce(place.creator_id, runs.owner_id) = ${userId}
            ELSE EXISTS (SELECT FROM topic_members WHERE topic_id = ${topicId} AND user_id = ${userId}) END
  )`;
}
