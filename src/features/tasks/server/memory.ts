import { taskIdOf } from "@/access/tasks";
import type { Run } from "@/generated/prisma/client";
import type { WrittenRun } from "@/ledger/progress";
import { carried } from "@/lib/private-data";
import { inBatches } from "@/server/database/batches";
import { db, type Transaction } from "@/server/database/client";

// What a task's runs hand on to each other.

type Memory = { notes?: string; fingerprint?: string | null };
type Reader = Pick<Run, "taskId" | "ownerId" | "rules">;

const findMemory = inBatches(async (wanted: readonly { taskId: string; ownerId: string }[]) => {
  const memories = await db().taskMemory.findMany({
    where: { taskId: { in: wanted.map(({ taskId }) => taskId) } },
    include: { task: { select: { ownerId: true } } },
  });
  return wanted.map(
    ({ taskId, ownerId }) =>
      memories.find((memory) => memory.taskId === taskId && memory.task.ownerId === ownerId) ?? null,
  );
});

/** A run that began before its task was taken over has no claim on the new owner's notes. */
export async function memoryOf(run: Reader): Promise<(Memory & { privateData: string[] }) | null> {
  const taskId = taskIdOf(run);
  return taskId ? findMemory({ taskId, ownerId: run.ownerId }) : null;
}

/** For a run that has succeeded. Notes that the owner edited while it ran are kept. */
export async function saveMemory(
  tx: Transaction,
  { taskId, ownerId, startedAt, privateData }: WrittenRun,
  { notes, fingerprint }: Memory,
): Promise<void> {
  if (!taskId || (notes === undefined && !fingerprint)) return;
  if ((await tx.task.count({ where: { id: taskId, ownerId } })) === 0) return;
  await tx.taskMemory.createMany({ data: { taskId }, skipDuplicates: true });
  if (fingerprint) await tx.taskMemory.updateMany({ where: { taskId }, data: { fingerprint } });
  if (notes === undefined) return;
  await tx.taskMemory.updateMany({
    where: { taskId, OR: [{ editedAt: null }, { editedAt: { lte: startedAt ?? undefined } }] },
    data: { notes, privateData: notes ? carried(privateData) : [], notesVersion: { increment: 1 } },
  });
}
