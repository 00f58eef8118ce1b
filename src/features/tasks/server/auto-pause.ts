import type { Prisma } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { cancelOpenRuns } from "@/ledger/cancel";
import type { LockedTx } from "@/ledger/lock";

/** The tasks that post into a topic, in new conversations or in a fixed one. */
export function tasksIn(topicId: string): Prisma.TaskWhereInput {
  return { OR: [{ topicId }, { conversation: { topicId } }] };
}

/**
 * Pauses tasks that have lost something they need, and says why on their rows. Returns how many could still have
 * fired.
 */
export async function autoPause(
  tx: LockedTx,
  tasks: Prisma.TaskWhereInput,
  reason: Reason,
  now: Date,
): Promise<number> {
  await cancelOpenRuns(tx, { task: tasks, status: "claimed" }, { code: "taskPaused" }, now);
  const { count } = await tx.task.updateMany({
    where: { AND: [tasks, { status: { in: ["active", "paused"] } }] },
    data: { status: "paused", statusReason: reason, version: { increment: 1 }, updatedAt: now },
  });
  return count;
}
