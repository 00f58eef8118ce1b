import type { Outcome } from "@/agent/outcome";
import type { Run } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { type Ending, finish } from "@/ledger/finish";
import type { Lease } from "@/ledger/leases";
import { withQueue, withQueueIfNeeded } from "@/ledger/lock";
import {
  holdLease,
  KEEP_LEASE,
  type Progress,
  recordProgress,
  type Transition,
  type WrittenRun,
} from "@/ledger/progress";
import { resetsLimits } from "@/ledger/read-steps";
import { storable } from "@/ledger/storable";
import { SHARED_WRITE_BYTES } from "@/ledger/together";
import { announceAfterCommit } from "@/server/changes";
import { inBatches } from "@/server/database/batches";
import type { Transaction } from "@/server/database/client";
import { gather, gathered } from "@/server/database/gathered";
import { whenThereIsRoom } from "@/server/full-disk";
import { outputOf, updateConversation } from "./transcript";

export type TakenStep = Outcome &
  Partial<Pick<Run, "missingTools" | "privateData">> & {
    /** What the run says of itself while nothing else is the matter. */
    warning?: Reason;
    /** For an inner step, which leaves the run as it is, and gives `privateData` only when that has grown. */
    keepsLease?: boolean;
  };

type Entry = { lease: Lease; outcome: TakenStep; now: Date };

/** Commits a step with the run's new state, and returns what was recorded. Null if the lease was lost. */
export function recordOutcome(lease: Lease, taken: TakenStep, now: Date): Promise<Outcome | null> {
  return whenThereIsRoom(() => commit(lease, taken, now), lease.signal);
}

async function commit(lease: Lease, taken: TakenStep, now: Date): Promise<Outcome | null> {
  const { beforeWrite = [] } = taken;
  if (beforeWrite.length === 0) {
    const entry = { lease, outcome: storable(taken), now };
    const isRecorded = (isSmall(taken) && (await commitTogether(entry))) || (await commitAlone(entry));
    return isRecorded ? entry.outcome : null;
  }
  return withQueue(async (tx) => {
    if (!(await holdLease(tx, lease))) return null;
    let outcome = taken;
    for (const work of beforeWrite) {
      const changes = await work(tx);
      outcome = { ...outcome, ...changes, afterWrite: [outcome, changes].flatMap((some) => some?.afterWrite ?? []) };
    }
    outcome = storable(outcome);
    await write(tx, [{ lease, outcome, now }]);
    return outcome;
  });
}

function isSmall({ step }: TakenStep): boolean {
  const replyBytes = (step?.kind === "tool" && step.content.inner?.replyBytes) || 0;
  return JSON.stringify(step ?? null).length + replyBytes <= SHARED_WRITE_BYTES;
}

async function commitAlone(entry: Entry): Promise<boolean> {
  const [isRecorded = false] = await withQueueIfNeeded((tx) => write(tx, [entry]));
  return isRecorded;
}

/** Steps that end together share a commit. False for each that has yet to be tried alone, so that none fails another. */
const commitTogether = inBatches(async (entries: readonly Entry[]): Promise<boolean[]> => {
  let mayHaveCommitted = false;
  try {
    return await withQueueIfNeeded(async (tx) => {
      const recorded = await write(tx, entries);
      mayHaveCommitted = true;
      return recorded;
    });
  } catch (error) {
    if (mayHaveCommitted || entries.length === 1) throw error;
    return entries.map(() => false);
  }
});

/** Says which of the steps it has recorded. */
async function write(tx: Transaction, entries: readonly Entry[]): Promise<boolean[]> {
  const steps = entries.map((entry) => ({ ...entry, progress: progressOf(entry.outcome) }));
  const runs = await recordProgress(tx, steps);
  const endings: Ending[] = [];
  await gather(tx, async () => {
    for (const [place, { outcome, progress, now }] of steps.entries()) {
      const run = runs[place];
      if (!run) continue;
      await updateConversation(tx, run, outcome, now);
      if (run.privateData.length > 0 && (outcome.privateData || !outcome.keepsLease)) markConversation(tx, run);
      for (const work of outcome.afterWrite ?? []) await work(tx, run, outcome);
      if (!progress.transition) endings.push(await endingOf(tx, run, outcome));
      announceAfterCommit(tx, run.workspaceId);
    }
  });
  await finish(tx, endings, new Date(Math.max(...entries.map(({ now }) => +now))));
  return runs.map((run) => run !== null);
}

function progressOf(outcome: TakenStep): Progress {
  const { step, totals, missingTools, privateData } = outcome;
  const activeMs = step && resetsLimits(step) ? null : (outcome.activeMs ?? 0);
  const transition = outcome.keepsLease ? KEEP_LEASE : transitionOf(outcome);
  return { ...totals, missingTools, privateData, step, activeMs, transition };
}

/** Later runs are sent what this one says, or a summary of it. */
const markConversation = gathered((tx, runs: WrittenRun[]) => {
  const marks = runs.map(({ conversationId: id, privateData: sources }) => ({ id, sources }));
  // A conversation has one running run, so none is here twice.
  return tx.$executeRaw`
    UPDATE conversations SET private_data = ARRAY(SELECT DISTINCT unnest(private_data || mark.sources))
    FROM json_to_recordset(${JSON.stringify(marks)}::json) AS mark(id uuid, sources text[])
    WHERE conversations.id = mark.id AND NOT private_data @> mark.sources`;
});

/** None if the run ends. */
function transitionOf(outcome: TakenStep): Transition | undefined {
  if (outcome.next === "succeed" || outcome.next === "idle" || outcome.next === "fail") return undefined;
  return outcome.next === "continue" ? { next: "continue", reason: outcome.warning } : outcome;
}

async function endingOf(tx: Transaction, run: WrittenRun, outcome: TakenStep): Promise<Ending> {
  const { id } = run;
  const reason = ("reason" in outcome && outcome.reason) || outcome.warning;
  if (outcome.next === "fail")
    return { id, status: "failed", reason, message: outcome.partialAnswer || null, answersChat: true };
  if (outcome.next !== "succeed") return { id, status: "succeeded", reason, isFree: true };
  return { id, status: "succeeded", reason, message: outcome.answer || null, output: await outputOf(tx, run, outcome) };
}
