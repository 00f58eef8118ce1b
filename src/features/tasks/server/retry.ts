import { type Actor, authorize } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { visibleAmong } from "@/access/conversations";
import { loadTask } from "@/access/tasks";
import type { EarlierWrites, RunView } from "@/features/runs/schema";
import { getRunView, loadRun } from "@/features/runs/server/runs";
import { RETRYABLE_STATUSES } from "@/features/runs/statuses";
import type { Run } from "@/generated/prisma/client";
import { translate } from "@/i18n/messages";
import { startSooner } from "@/ledger/amend";
import { enqueue } from "@/ledger/enqueue";
import { changeQueue, type LockedTx } from "@/ledger/lock";
import { WRITES_OUTSIDE } from "@/ledger/outside-writes";
import { retryOf } from "@/ledger/retries";
import { AppError } from "@/lib/errors";
import type { ById } from "@/lib/schemas";
import { type Database, db } from "@/server/database/client";
import type { RetryRuns } from "../rerun-schema";
import type { BulkResult } from "../schema";
import { authorizeOwner } from "./actions";
import { checkTarget } from "./target";

const WRITES_LISTED = 50;

const isRetryable = ({ status }: Run): boolean => RETRYABLE_STATUSES.includes(status);
const hasLostTrace = ({ type, startedAt, pruned, conversationId }: Run): boolean =>
  type === "agent" && startedAt !== null && (pruned || conversationId === null);

/** Gives the run's one retry, which it queues if there is none. */
export async function retryRun(caller: Caller, { id }: ById): Promise<RunView> {
  return getRunView(caller, await changeQueue((tx) => queueRetry(tx, caller, id, caller.clock())));
}

/** Each has a transaction of its own, so that fires come between them. */
export async function retryRuns(caller: Caller, { ids }: RetryRuns): Promise<BulkResult> {
  authorize(caller, "task:run");
  const result: BulkResult = { changed: 0, unchanged: [] };
  // Ids sort by age, and a retry may start before the next is queued.
  for (const id of [...new Set(ids)].sort()) {
    try {
      await changeQueue((tx) => queueRetry(tx, caller, id, caller.clock()));
      result.changed += 1;
    } catch (error) {
      if (!(error instanceof AppError)) throw error;
      result.unchanged.push({ id, reason: translate(caller.locale, error.key, error.values) });
    }
  }
  return result;
}

async function queueRetry(tx: LockedTx, actor: Actor, id: string, now: Date): Promise<ById> {
  const asked = await loadRun(actor, id, tx);
  if (!asked.taskId) throw new AppError("conflict", "runs.errors.retryNeedsTask");
  const task = await loadTask(tx, actor, asked.taskId);
  authorizeOwner(actor, "task:run", task);
  if (!isRetryable(asked)) throw new AppError("conflict", "runs.errors.notRetryable");

  const { run, next } = await pastAutomaticRetries(tx, asked);
  if (next && isRetryable(next)) throw new AppError("conflict", "runs.errors.retried", { values: { id: next.id } });
  if (next) {
    await startSooner(tx, next.id, now);
    return next;
  }

  if (run.retryRunId) throw new AppError("conflict", "runs.errors.retryRemoved");

  // What started it is for its own owner's eyes, and a retry without it would be another job.
  const isInputErased = ["url", "mail"].includes(run.firstOrigin ?? run.origin) && (run.pruned || hasLostTrace(run));
  if (isInputErased || (run.ownerId !== task.ownerId && (run.payload ?? run.eventBatchId) !== null))
    throw new AppError("conflict", "runs.errors.inputGone");
  await checkTarget(tx, task);
  const [retryId] = await enqueue(tx, [retryOf({ ...run, taskId: task.id })], now);
  if (!retryId) throw new AppError("conflict", "errors.run.alreadyQueued");
  return { id: retryId };
}

/** Whoever retries a run whose automatic retries have failed too means one more try. */
async function pastAutomaticRetries(tx: Database, run: Run): Promise<{ run: Run; next: Run | null }> {
  const next = run.retryRunId ? await tx.run.findUnique({ where: { id: run.retryRunId } }) : null;
  return next && next.retriesUsed > 0 && isRetryable(next) ? pastAutomaticRetries(tx, next) : { run, next };
}

/** What a retry of these runs could repeat: the outside writes of all their tries. */
export async function listEarlierWrites(actor: Actor, { ids }: RetryRuns): Promise<EarlierWrites> {
  const tries = new Map<string, Run>();
  for (const id of ids) {
    let run: Run | null = (await pastAutomaticRetries(db(), await loadRun(actor, id))).run;
    for (; run && !tries.has(run.id); run = await tryBefore(run)) tries.set(run.id, run);
  }
  const runs = [...tries.values()];
  const visible = await visibleAmong(
    db(),
    actor,
    runs.map(({ conversationId }) => conversationId),
  );
  const readable = runs.filter(({ conversationId }) => visible.has(conversationId)).map(({ id }) => id);
  const [{ count, hasOldCalls }] = await db().$queryRaw<[{ count: number; hasOldCalls: boolean }]>`
    SELECT count(*) FILTER (WHERE ${WRITES_OUTSIDE})::int AS count,
           count(*) FILTER (WHERE content -> 'writes' IS NULL) > 0 AS "hasOldCalls"
    FROM run_steps step WHERE run_id = ANY(${[...tries.keys()]}::uuid[]) AND kind = 'tool'`;
  const writes = await db().$queryRaw<EarlierWrites["writes"]>`
    SELECT run_id AS "runId", index, name AS tool, left(coalesce(content #>> '{call,input}', ''), 200) AS preview,
           CASE WHEN finished_at IS NULL OR content #> '{result,isUnknown}' IS NOT NULL THEN 'unknown'
                WHEN content #>> '{result,isError}' = 'true' THEN 'failed' ELSE 'done' END AS outcome
    FROM run_steps step WHERE run_id = ANY(${readable}::uuid[]) AND ${WRITES_OUTSIDE}
    ORDER BY run_id, index LIMIT ${WRITES_LISTED}`;
  return { count, writes, isComplete: !hasOldCalls && !runs.some(hasLostTrace) };
}

async function tryBefore({ id, parentRunId }: Run): Promise<Run | null> {
  return parentRunId ? db().run.findFirst({ where: { id: parentRunId, retryRunId: id } }) : null;
}
