import { askInChat } from "@/features/approvals/server/chat-requests";
import { type ApprovalRequest, approvalDeadline, requestApproval } from "@/features/approvals/server/leave";
import { type Memory, saveMemory } from "@/features/tasks/server/memory";
import { Prisma, type Run } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { fileResult } from "@/ledger/inbox";
import type { Lease } from "@/ledger/leases";
import type { LockedTx } from "@/ledger/lock";
import { withQueue } from "@/ledger/lock";
import { queueDeliveries } from "@/ledger/outbox";
import { ENDED } from "@/ledger/queue";
import { reportEnded } from "@/ledger/report";
import type { Step } from "@/ledger/steps";
import { storable } from "@/ledger/storable";
import type { PrivateSource } from "@/lib/private-data";
import { ownText } from "@/lib/quote";
import { announceChange } from "@/server/changes";
import { type Transaction, transaction } from "@/server/database/client";
import { beginsSubtask } from "./journal";
import { updateConversation } from "./transcript";

export type Verdict =
  | { next: "continue" }
  | { next: "retry"; at: Date; reason: Reason }
  /** Try the step again then, with nothing counted against the run. */
  | { next: "hold"; at: Date }
  | { next: "fallBack"; reason: Reason }
  | { next: "wait"; request: ApprovalRequest; reason?: Reason }
  /** With no answer, the run is quiet. */
  | { next: "succeed"; answer: string | null; reason?: Reason }
  /** There was no reason to call the model. The run is quiet, and leaves nothing in a conversation. */
  | { next: "idle"; reason: Reason }
  | { next: "fail"; reason: Reason; partialAnswer?: string };

/** What one step came to. */
export type Outcome = Verdict & {
  step?: Step;
  /** What the model said in a turn that doesn't end the run. A chat keeps it. */
  remark?: string;
  activeMs?: number;
  totals?: { inputTokens: number | null; outputTokens: number | null; costUsd: number | null };
  missingTools?: string[];
  privateData?: PrivateSource[];
  /** The conversation's new summary. `replaces` is where its context began when the summary was asked for. */
  summary?: { text: string; replaces: bigint; throughPosition: bigint };
  /** For the task's next run. */
  memory?: Memory;
  /** What the run says of itself while nothing else is the matter. */
  standingReason?: Reason;
  /** Work that commits with the step, under the queue's lock. What it returns overrides the rest. */
  settle?: (tx: LockedTx) => Promise<Outcome | undefined>;
};

/** Commits a step with the run's new state, and returns what was recorded. Null if the lease was lost. */
export async function recordOutcome(lease: Lease, { settle, ...taken }: Outcome, now: Date): Promise<Outcome | null> {
  let outcome: Outcome = taken;
  const workspaceId = await (settle
    ? withQueue(async (tx) => {
        const held = { id: lease.runId, leaseToken: lease.token };
        if ((await tx.run.updateMany({ where: held, data: { leaseToken: lease.token } })).count === 0) return null;
        outcome = { ...taken, ...(await settle(tx)) };
        return write(tx, lease, storable(outcome), now);
      })
    : transaction((tx) => write(tx, lease, storable(outcome), now)));
  if (!workspaceId) return null;
  announceChange(workspaceId);
  return outcome;
}

/** Returns the run's workspace, or null if the lease was lost. */
async function write(tx: Transaction, lease: Lease, outcome: Outcome, now: Date): Promise<string | null> {
  const { runId } = lease;
  const { step, totals, missingTools, privateData, activeMs = 0 } = outcome;
  const spent = step && beginsSubtask(step) ? 0 : { increment: activeMs };
  const [run] = await tx.run.updateManyAndReturn({
    where: { id: runId, leaseToken: lease.token },
    data: { ...totals, missingTools, privateData, activeMs: spent, ...stateAfter(outcome, now) },
    omit: { output: true },
  });
  if (!run) return null;
  reportEnded(tx, [run]);

  if (step) {
    const row = { ...step, runId, content: step.content as Prisma.InputJsonObject };
    await tx.runStep.upsert({ where: { runId_index: { runId, index: step.index } }, create: row, update: row });
  }
  await updateConversation(tx, run, outcome, now);
  if (run.privateData.length > 0) await markConversation(tx, run);
  if (outcome.next === "wait") {
    const { privateRead } = outcome.request;
    await requestApproval(tx, run, outcome.request, now);
    if (privateRead && run.trigger === "chat" && run.deliverTo) await askInChat(tx, run, privateRead, now);
  }
  if (outcome.memory) await saveMemory(tx, run, outcome.memory);

  const hasResult = run.status === "succeeded" && !run.quiet;
  if (hasResult && run.saveToInbox) await fileResult(tx, run, now);
  // Someone in a chat service is waiting for an answer, so they hear of a failure too.
  const owesAnswer = run.status === "failed" && run.trigger === "chat";
  if (run.deliverTo && (hasResult || owesAnswer)) await queueDeliveries(tx, [runId], now);
  return run.workspaceId;
}

/** Later runs are sent what this one says, or a summary of it. */
async function markConversation(
  tx: Transaction,
  { conversationId, privateData }: Pick<Run, "conversationId" | "privateData">,
): Promise<void> {
  await tx.$executeRaw`
    UPDATE conversations SET private_data = ARRAY(SELECT DISTINCT unnest(private_data || ${privateData}::text[]))
    WHERE id = ${conversationId}::uuid AND NOT private_data @> ${privateData}::text[]`;
}

function stateAfter(outcome: Outcome, now: Date): Prisma.RunUpdateManyMutationInput {
  const released = { leaseToken: null, draft: null };
  const afresh = { ...released, stepRetries: 0, stepCrashes: 0 };
  const untroubled = outcome.standingReason ?? Prisma.DbNull;
  switch (outcome.next) {
    case "continue":
      return { ...afresh, availableAt: now, reason: untroubled };
    case "retry": {
      const counts = { retryCount: { increment: 1 }, stepRetries: { increment: 1 } };
      return { ...released, ...counts, availableAt: outcome.at, nextRetryAt: outcome.at, reason: outcome.reason };
    }
    case "hold":
      return { ...released, availableAt: outcome.at };
    case "fallBack":
      return { ...afresh, availableAt: now, onFallback: true, reason: outcome.reason };
    case "wait": {
      const { tool, privateRead } = outcome.request;
      const reason: Reason = outcome.reason ?? {
        code: privateRead ? "needsApprovalToRead" : "needsApproval",
        values: { tool: ownText(tool) },
      };
      // A decision brings this forward. Otherwise the run wakes at the deadline, and finds the call denied.
      return { ...afresh, status: "waiting", availableAt: approvalDeadline(now), reason };
    }
    case "succeed": {
      const { answer: output, reason = untroubled } = outcome;
      return { ...ENDED, status: "succeeded", finishedAt: now, reason, output, quiet: output === null };
    }
    case "idle": {
      const free = { inputTokens: 0, outputTokens: 0, costUsd: 0 };
      return { ...ENDED, ...free, status: "succeeded", finishedAt: now, reason: outcome.reason, quiet: true };
    }
    case "fail":
      return { ...ENDED, status: "failed", finishedAt: now, reason: outcome.reason };
  }
}
