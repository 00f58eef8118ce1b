import { cancelOpenRuns } from "@/ledger/cancel";
import type { LockedTx } from "@/ledger/lock";
import type { Database, Transaction } from "@/server/database/client";
import type { PlanRequest } from "../plan";

// A `/plan` in chat binds the conversation until a plan is made, one is approved, or it is called off. The model may
// ask a question, describe a plan in prose, fail or be stopped, and none of those opens the gate.

export async function recordRequest(
  tx: Transaction,
  request: { runId: string; conversationId: string; needsApproval: boolean },
): Promise<void> {
  await tx.planRequest.upsert({ where: { runId: request.runId }, create: request, update: request });
}

/** The newest that binds. One that is still queued doesn't yet, and one that was taken out of the queue never will. */
export async function findOwedRequest(tx: Database, conversationId: string): Promise<PlanRequest | null> {
  const [request] = await tx.$queryRaw<PlanRequest[]>`
    SELECT run.owner_id AS "askerId", request.needs_approval AS "needsApproval"
    FROM plan_requests request JOIN runs run ON run.id = request.run_id
    WHERE request.conversation_id = ${conversationId}::uuid AND run.started_at IS NOT NULL
    ORDER BY run.started_at DESC LIMIT 1`;
  return request ?? null;
}

/** Everyone whose request binds, or is queued. */
export async function findRequesters(tx: Transaction, conversationId: string): Promise<string[]> {
  const requests = await tx.planRequest.findMany({
    where: { conversationId, run: { OR: [{ startedAt: { not: null } }, { finishedAt: null }] } },
    select: { run: { select: { ownerId: true } } },
  });
  return requests.map(({ run }) => run.ownerId);
}

/** For when a plan has been made or approved. */
export async function closeRequests(tx: Transaction, conversationId: string): Promise<void> {
  await tx.planRequest.deleteMany({ where: { conversationId, run: { startedAt: { not: null } } } });
}

/** Calls off one person's requests, or everyone's. */
export async function cancelRequests(
  tx: LockedTx,
  { conversationId, askerId }: { conversationId: string; askerId?: string },
  now: Date,
): Promise<void> {
  const reason = { code: "planPutAway" } as const;
  const owed = await findOwedRequest(tx, conversationId);
  await cancelOpenRuns(tx, { conversationId, ownerId: askerId, planRequest: { isNot: null } }, reason, now);
  await tx.planRequest.deleteMany({ where: { conversationId, run: { ownerId: askerId } } });
  // The gate was closed to the run in flight, and must not open for want of a request.
  if (owed && (askerId ?? owed.askerId) === owed.askerId)
    await cancelOpenRuns(tx, { conversationId, status: "running", origin: "chat" }, reason, now);
}
