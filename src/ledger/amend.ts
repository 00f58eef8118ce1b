import { Prisma, type Run } from "@/generated/prisma/client";
import type { Destination } from "@/lib/destination";
import type { Transaction } from "@/server/database/client";
import type { LockedTx } from "./lock";
import { writable } from "./tables";

// Changes that follow from something outside a run, and leave its status alone.

/** Runs that have not started follow a change to their task. */
export async function amendQueued(
  tx: LockedTx,
  task: Prisma.TaskWhereInput,
  { conversationId, ...data }: Partial<Pick<Run, "type" | "taskName" | "conversationId">>,
): Promise<void> {
  const queued = { task, status: "claimed", finishedAt: null } as const;
  await writable(tx).run.updateMany({ where: { ...queued, backfillId: null }, data: { ...data, conversationId } });
  // These open conversations of their own.
  await writable(tx).run.updateMany({ where: { ...queued, backfillId: { not: null } }, data });
}

/** Ends the wait of an automatic retry. */
export async function startSooner(tx: LockedTx, id: string, now: Date): Promise<void> {
  await writable(tx).run.updateMany({
    where: { id, status: "claimed", availableAt: { gt: now } },
    data: { availableAt: now, nextRetryAt: now },
  });
}

export async function reassignAgent(
  tx: LockedTx,
  from: Pick<Run, "workspaceId" | "agentId">,
  agentId: string,
): Promise<void> {
  await writable(tx).run.updateMany({ where: { ...from, finishedAt: null }, data: { agentId } });
}

export async function sendAnswerTo(tx: LockedTx, id: string, destination: Destination): Promise<void> {
  await writable(tx).run.updateMany({ where: { id }, data: { deliverTo: [destination] } });
}

export async function detachFromConversation(tx: Transaction, ...ids: string[]): Promise<void> {
  await writable(tx).run.updateMany({ where: { id: { in: ids } }, data: { conversationId: null } });
}

/** Ends a run's wait early. Returns whether it was waiting. */
export async function wake(tx: Transaction, id: string, now: Date): Promise<boolean> {
  const { count } = await writable(tx).run.updateMany({ where: { id, status: "waiting" }, data: { availableAt: now } });
  return count > 0;
}

/**
 * For a `WITH`: marks the oldest ended runs of tasks as reviewed, and returns them. The fires that one outage made a
 * server miss all end at one instant, so taking ties keeps them together.
 */
export function takeUnreviewed(limit: number): Prisma.Sql {
  return Prisma.sql`
    UPDATE runs SET reviewed = true
    WHERE id = ANY(ARRAY(
      SELECT id FROM runs WHERE NOT reviewed AND task_id IS NOT NULL AND finished_at IS NOT NULL
      ORDER BY finished_at FETCH FIRST (${limit}::int) ROWS WITH TIES
    ))
    RETURNING id, workspace_id, owner_id, task_id, status, reason, scheduled_for, finished_at, retry_run_id,
              is_catch_up, backfill_id, coalesce(first_origin, origin) AS first_origin`;
}
