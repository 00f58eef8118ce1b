import { askInChat } from "@/features/approvals/server/chat-requests";
import { type ApprovalRequest, approvalDeadline, requestApproval } from "@/features/approvals/server/leave";
import { type Memory, saveMemory } from "@/features/tasks/server/memory";
import type { Run } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { type Ending, finish } from "@/ledger/finish";
import type { Lease } from "@/ledger/leases";
import type { LockedTx } from "@/ledger/lock";
import { withQueue } from "@/ledger/lock";
import { holdLease, recordProgress, type Transition } from "@/ledger/progress";
import type { Step } from "@/ledger/steps";
import { storable } from "@/ledger/storable";
import type { PrivateSource } from "@/lib/private-data";
import { ownText } from "@/lib/quote";
import { announceChange } from "@/server/changes";
import { type Transaction, transaction } from "@/server/database/client";
import { beginsSubtask } from "./journal";
import { outputOf, updateConversation } from "./transcript";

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
        if (!(await holdLease(tx, lease))) return null;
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
  const { step, totals, missingTools, privateData } = outcome;
  const activeMs = step && beginsSubtask(step) ? null : (outcome.activeMs ?? 0);
  const transition = transitionOf(outcome, now);
  const run = await recordProgress(
    tx,
    lease,
    { ...totals, missingTools, privateData, step, activeMs, transition },
    now,
  );
  if (!run) return null;

  await updateConversation(tx, run, outcome, now);
  if (run.privateData.length > 0) await markConversation(tx, run);
  if (outcome.next === "wait") {
    const { privateRead } = outcome.request;
    await requestApproval(tx, run, outcome.request, now);
    if (privateRead && run.origin === "chat" && run.deliverTo) await askInChat(tx, run, privateRead, now);
  }
  if (outcome.memory) await saveMemory(tx, run, outcome.memory);
  if (!transition) await finish(tx, [await endingOf(tx, run, outcome)], now);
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

/** None if the run ends. */
function transitionOf(outcome: Outcome, now: Date): Transition | undefined {
  switch (outcome.next) {
    case "continue":
      return { next: "continue", reason: outcome.standingReason };
    case "retry":
    case "hold":
    case "fallBack":
      return outcome;
    case "wait": {
      const { tool, privateRead } = outcome.request;
      const reason: Reason = outcome.reason ?? {
        code: privateRead ? "needsApprovalToRead" : "needsApproval",
        values: { tool: ownText(tool) },
      };
      // A decision brings this forward. Otherwise the run wakes at the deadline, and finds the call denied.
      return { next: "wait", until: approvalDeadline(now), reason };
    }
  }
}

async function endingOf(tx: Transaction, run: Run, outcome: Outcome): Promise<Ending> {
  const { id } = run;
  const reason = ("reason" in outcome && outcome.reason) || outcome.standingReason;
  if (outcome.next === "fail")
    return { id, status: "failed", reason, message: outcome.partialAnswer || null, answersChat: true };
  if (outcome.next !== "succeed") return { id, status: "succeeded", reason, isFree: true };
  return { id, status: "succeeded", reason, message: outcome.answer || null, output: await outputOf(tx, run, outcome) };
}
