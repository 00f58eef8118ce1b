import type { Approval } from "@/generated/prisma/client";
import { wake } from "@/ledger/amend";
import type { Transaction } from "@/server/database/client";
import { PLAN_REQUEST } from "../plan-request";

// A task's plan is approved through a request like any other, so that the inbox, alerts and expiry apply.

/**
 * The answer for this version, or `ask` if it has not been asked about, in which case the step is free for a request.
 */
export async function planDecision(
  tx: Transaction,
  step: { runId: string; stepIndex: number },
  version: number,
): Promise<NonNullable<Approval["decision"]> | "ask"> {
  const asked = await tx.approval.findUnique({ where: { runId_stepIndex: step } });
  if ((asked?.input as { version?: number } | undefined)?.version !== version) {
    await tx.approval.deleteMany({ where: step });
    return "ask";
  }
  // A waiting run wakes only for a decision or the deadline.
  await tx.approval.updateMany({ where: { ...step, decision: null }, data: { decision: "expired" } });
  return asked?.decision ?? "expired";
}

/** For a plan that was approved in its conversation. */
export async function grantPlanRequest(tx: Transaction, runId: string, now: Date): Promise<void> {
  const request = { runId, tool: PLAN_REQUEST, decision: null };
  await wake(tx, runId, now);
  await tx.inboxItem.updateMany({ where: { approval: request, readAt: null }, data: { readAt: now } });
  await tx.approval.updateMany({ where: request, data: { decision: "approved" } });
}

/** Drops whatever the run is waiting to hear, because its plan has changed, and lets it ask again. */
export async function withdrawRequest(tx: Transaction, runId: string, now: Date): Promise<void> {
  await wake(tx, runId, now);
  await tx.approval.deleteMany({ where: { runId, decision: null } });
}
