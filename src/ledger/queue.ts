import { v7 as uuid } from "uuid";
import { refuseArchived } from "@/access/conversations";
import type { RunRules } from "@/features/runs/run-rules";
import type { Prisma, Run } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import type { LockedTx } from "@/ledger/lock";
import type { Destination } from "@/lib/destination";
import type { Transaction } from "@/server/database/client";
import { REPORTED, reportEnded } from "./report";

type UnscheduledRun = Pick<Run, "workspaceId" | "ownerId" | "conversationId" | "type"> &
  Partial<Pick<Run, "privateData">> &
  (
    | { trigger: "manual"; taskId: string; taskName: string; queuedByRunId?: string }
    | {
        trigger: "manual";
        taskId: string;
        taskName: string;
        viaUrl?: boolean;
        triggerBody: string | null;
        rules?: RunRules;
      }
    | { trigger: "manual"; isTest: true; taskName: string; input: string; rules: RunRules; timeoutSeconds?: number }
    | { trigger: "chat"; input: string; attachments: string[]; deliverTo?: Destination[] }
  );

export async function queueRun(tx: LockedTx, run: UnscheduledRun, now: Date): Promise<Run> {
  if (run.conversationId) await refuseArchived(tx, run.conversationId);
  return tx.run.create({ data: { ...run, id: uuid(), status: "claimed", scheduledFor: now } });
}

/** Ends the runs at once, and returns how many. Taking the lease away stops a worker from writing to them again. */
export async function cancelOpenRuns(
  tx: LockedTx,
  where: Prisma.RunWhereInput,
  reason: Reason,
  now: Date,
): Promise<number> {
  const runs = await tx.run.updateManyAndReturn({
    where: { ...where, finishedAt: null },
    data: { ...ENDED, draft: undefined, status: "cancelled", reason, finishedAt: now },
    select: { ...REPORTED, startedAt: true, trigger: true, conversationId: true, draft: true },
  });
  await keepDrafts(tx, runs);
  // `now` was read before the wait for the lock, and a run may have started meanwhile.
  const startedSince = runs.filter(({ startedAt }) => startedAt && startedAt > now).map(({ id }) => id);
  if (startedSince.length > 0)
    await tx.$executeRaw`UPDATE runs SET finished_at = started_at WHERE id = ANY(${startedSince}::uuid[])`;
  reportEnded(tx, runs);
  return runs.length;
}

/** Whatever stops a chat's answer, its reader expects to keep what they were reading. */
async function keepDrafts(
  tx: Transaction,
  runs: Pick<Run, "id" | "trigger" | "conversationId" | "draft">[],
): Promise<void> {
  for (const { id, trigger, conversationId, draft } of runs) {
    if (draft === null) continue;
    await tx.run.update({ where: { id }, data: { draft: null }, select: { id: true } });
    if (trigger === "chat" && conversationId && draft.trim())
      await tx.message.create({ data: { conversationId, runId: id, role: "assistant", text: draft } });
  }
}

/** What every run lets go of when it ends. */
export const ENDED = { nextRetryAt: null, availableAt: null, leaseToken: null, draft: null } as const;
