import { Prisma } from "@/generated/prisma/client";
import type { Database, Transaction } from "@/server/database/client";
import { detachFromConversation } from "./amend";
import { writable } from "./tables";

/** Erases every `Quote` of these runs. Whatever stores one outside a run's steps belongs here. */
export async function eraseQuotes(tx: Database, runIds: string[]): Promise<void> {
  if (runIds.length === 0) return;
  await tx.$executeRaw`
    WITH own AS (
      UPDATE runs SET reason = reason - 'quote' WHERE id = ANY(${runIds}::uuid[]) AND reason -> 'quote' IS NOT NULL
    ), alerts AS (
      UPDATE inbox_items SET reason = (reason - 'quote') #- '{cause,quote}'
      WHERE run_id = ANY(${runIds}::uuid[]) AND reason IS NOT NULL
    ), forwarded AS (
      -- An alert or a request on its way to a channel is already in words.
      DELETE FROM deliveries WHERE run_id = ANY(${runIds}::uuid[]) AND kind <> 'result'
    )
    UPDATE deliveries SET reason = reason - 'quote', file_failures = file_failures - 'quote'
    WHERE run_id = ANY(${runIds}::uuid[]) AND kind = 'result'
      AND (reason -> 'quote' IS NOT NULL OR file_failures IS NOT NULL)`;
}

/** For retention: leaves these runs with their results, and with no trace. */
export async function eraseTraces(tx: Transaction, ids: string[]): Promise<void> {
  await eraseQuotes(tx, ids);
  await tx.triggerEvent.deleteMany({ where: { runId: { in: ids } } });
  await writable(tx).runStep.deleteMany({ where: { runId: { in: ids } } });
  await writable(tx).run.updateMany({
    where: { id: { in: ids } },
    data: { pruned: true, payload: null, inputs: Prisma.DbNull },
  });
}

/** For retention: leaves only their paths. It deletes and inserts, since only a deletion frees the bytes. */
export async function expireAttachments(tx: Database, runId: string): Promise<void> {
  await tx.$executeRaw`
    WITH gone AS (DELETE FROM attachments WHERE run_id = ${runId}::uuid AND hash IS NOT NULL RETURNING *)
    INSERT INTO attachments (run_id, position, path, omission) SELECT run_id, position, path, 'expired' FROM gone`;
}

/** Leaves the runs in their tasks' histories, with nothing of what was said or done in them. */
export async function eraseContent(tx: Database, where: Prisma.RunWhereInput): Promise<void> {
  const { run, runStep } = writable(tx);
  const ids = (await run.findMany({ where, select: { id: true } })).map(({ id }) => id);
  await eraseQuotes(tx, ids);
  await runStep.deleteMany({ where: { run: where } });
  await tx.triggerEvent.deleteMany({ where: { runId: { in: ids } } });
  await tx.attachment.deleteMany({ where: { run: where } });
  await tx.shareLink.deleteMany({ where: { runId: { in: ids } } });
  await tx.rating.deleteMany({ where: { runId: { in: ids } } });
  await run.updateMany({
    where: {
      ...where,
      OR: [
        { output: { not: null } },
        { input: { not: null } },
        { payload: { not: null } },
        { eventBatchId: { not: null } },
      ],
    },
    data: { output: null, input: null, payload: null, inputs: Prisma.DbNull },
  });
}

/** Takes these runs out of their conversation. They stay in their tasks' histories, with nothing of what was said. */
export async function eraseFromConversation(tx: Transaction, ids: string[]): Promise<void> {
  await tx.inboxItem.deleteMany({ where: { runId: { in: ids } } });
  await tx.approval.deleteMany({ where: { runId: { in: ids } } });
  await eraseContent(tx, { id: { in: ids } });
  await detachFromConversation(tx, ...ids);
}

export async function deleteRuns(tx: Database, where: Prisma.RunWhereInput): Promise<void> {
  await writable(tx).run.deleteMany({ where });
}
