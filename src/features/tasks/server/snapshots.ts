import type { WrittenRun } from "@/ledger/progress";
import { db, type Transaction } from "@/server/database/client";

// What a task's pre-check saw. A snapshot is pending until its run succeeds, and then becomes the baseline, so a
// change that a failed run saw is found again.

type Stored = { baseline?: Uint8Array; pending?: Uint8Array; privateData: string[] };
type NewSnapshot = { scope: string; content: Uint8Array; privateData: string[]; seenAt: Date };

export async function loadSnapshots(taskId: string, scope: string): Promise<Stored> {
  const [baseline, pending] = await Promise.all(
    [true, false].map((isBaseline) =>
      db().precheckSnapshot.findFirst({ where: { taskId, scope, isBaseline }, orderBy: { seenAt: "desc" } }),
    ),
  );
  const privateData = [baseline, pending].flatMap((snapshot) => snapshot?.privateData ?? []);
  return { baseline: baseline?.content, pending: pending?.content, privateData };
}

/** It takes the place of those that failed runs left. */
export async function keepSnapshot(
  tx: Transaction,
  { id: runId, taskId }: WrittenRun,
  snapshot: NewSnapshot,
): Promise<void> {
  if (!taskId || (await tx.task.count({ where: { id: taskId, status: { not: "deleted" } } })) === 0) return;
  await tx.$executeRaw`
    DELETE FROM precheck_snapshots WHERE task_id = ${taskId}::uuid AND NOT is_baseline
      AND NOT EXISTS (SELECT FROM runs WHERE id = run_id AND finished_at IS NULL)`;
  await tx.precheckSnapshot.createMany({
    data: { ...snapshot, content: new Uint8Array(snapshot.content), runId, taskId },
  });
}

/** Makes the snapshot of one of these runs the baseline. It is gone if a run that looked later has succeeded. */
export async function acceptSnapshot(tx: Transaction, taskId: string, runIds: string[]): Promise<void> {
  const [accepted] = await tx.precheckSnapshot.updateManyAndReturn({
    where: { taskId, runId: { in: runIds } },
    data: { isBaseline: true },
    select: { runId: true, seenAt: true },
  });
  if (!accepted) return;
  await tx.precheckSnapshot.deleteMany({
    where: { taskId, runId: { not: accepted.runId }, OR: [{ seenAt: { lte: accepted.seenAt } }, { isBaseline: true }] },
  });
}

/** For a task that is deleted, or no longer watches. */
export async function forgetSnapshots(tx: Transaction, taskId: string): Promise<void> {
  await tx.precheckSnapshot.deleteMany({ where: { taskId } });
  await tx.taskMemory.updateMany({ where: { taskId }, data: { fingerprint: null } });
}
