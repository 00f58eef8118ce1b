import { Prisma, type Run } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import type { Transaction } from "@/server/database/client";
import type { Lease } from "./leases";
import type { Step, ToolStep } from "./steps";
import { lockingRuns, writtenTogether } from "./together";

// What a worker writes as it takes a step. Each write names the lease's token, so one that lost it changes nothing.

/** What becomes of a run that has not ended. */
export type Transition =
  | { next: "continue"; reason?: Reason }
  | { next: "retry"; at: Date; reason: Reason }
  /** Try the step again then, with nothing counted against the run. */
  | { next: "hold"; at: Date }
  | { next: "fallBack"; reason: Reason }
  /** It gives up its conversation until then, or until `wake` brings that forward. */
  | { next: "wait"; until: Date; reason: Reason };

export type RunTotals = Pick<Run, "inputTokens" | "outputTokens" | "cachedInputTokens" | "costUsd" | "cacheSavingUsd">;

export type Progress = Partial<RunTotals & Pick<Run, "missingTools" | "privateData">> & {
  step?: Step;
  /** The time that the step took, or null to start the run's timeout afresh. */
  activeMs: number | null;
  /** With none, the run is about to `finish`. */
  transition?: Transition | typeof KEEP_LEASE;
};

/** After an inner step, its parent goes on under the same lease. */
export const KEEP_LEASE = { next: "keepLease" } as const;

/** Whether the lease still holds. If so, it does until the transaction ends. */
export async function holdLease(tx: Transaction, { runId, token }: Lease): Promise<boolean> {
  const held = await tx.$executeRaw`
    SELECT FROM runs WHERE id = ${runId}::uuid AND lease_token = ${token}::uuid FOR NO KEY UPDATE`;
  return held > 0;
}

/** What the work that commits with a step can read of its run. */
export type WrittenRun = Pick<
  Run,
  | ("id" | "workspaceId" | "ownerId" | "taskId" | "conversationId" | "origin" | "deliverTo" | "privateData")
  | ("scheduledFor" | "startedAt")
>;

/** The columns that a step can set, with their types. One that it leaves out keeps its value. */
const SETTABLE = {
  ...{ input_tokens: "int", output_tokens: "int", cached_input_tokens: "int" },
  ...{ cost_usd: "float8", cache_saving_usd: "float8", missing_tools: "text[]", private_data: "text[]" },
  ...{ status: "run_status", reason: "jsonb", available_at: "timestamptz", next_retry_at: "timestamptz" },
  ...{ lease_token: "uuid", draft: "text", on_fallback: "boolean", step_retries: "int", step_crashes: "int" },
};
type Change = Partial<Record<keyof typeof SETTABLE, unknown>>;

const CHANGE = Prisma.raw(
  Object.entries(SETTABLE)
    .map(([name, type]) => `${name} ${type}`)
    .join(", "),
);
const keptUnlessSet = (name: string): string =>
  `CASE WHEN change -> '${name}' IS NULL THEN runs.${name} ELSE given.${name} END`;
const SET_CHANGE = Prisma.raw(
  Object.keys(SETTABLE)
    .map((name) => `${name} = ${keptUnlessSet(name)}${name === "step_retries" ? " + retries" : ""}`)
    .join(", "),
);

/** Records steps, each with its run's new state. A run is null if its lease was lost or, among several, it is locked. */
export async function recordProgress(
  tx: Transaction,
  steps: { lease: Lease; progress: Progress; now: Date }[],
): Promise<(WrittenRun | null)[]> {
  const rows = steps.map(({ lease, progress, now }) => ({
    ...{ id: lease.runId, token: lease.token, step: progress.step, spent_ms: progress.activeMs },
    retries: Number(progress.transition?.next === "retry"),
    change: { ...totalsOf(progress), ...stateAfter(progress, now) },
  }));
  const runs = await tx.$queryRaw<(WrittenRun & { token: string })[]>`
    WITH held AS (
      SELECT taken.* FROM jsonb_to_recordset(${JSON.stringify(rows)}::jsonb)
        AS taken(id uuid, token uuid, step jsonb, spent_ms float8, retries int, change jsonb)
      CROSS JOIN LATERAL (SELECT lease_token FROM runs WHERE id = taken.id ${lockingRuns(rows.length)}) run
      WHERE run.lease_token = taken.token
    ), stepped AS (
      INSERT INTO run_steps (run_id, index, parent_index, kind, name, content, input_tokens, output_tokens,
                             started_at, finished_at)
      SELECT id, made.* FROM held, jsonb_to_record(step) AS made(
        index int, "parentIndex" int, kind step_kind, name text, content jsonb, "inputTokens" int, "outputTokens" int,
        "startedAt" timestamptz, "finishedAt" timestamptz)
      WHERE step IS NOT NULL
      ON CONFLICT (run_id, index) DO UPDATE SET
        parent_index = excluded.parent_index, kind = excluded.kind, name = excluded.name, content = excluded.content,
        input_tokens = excluded.input_tokens, output_tokens = excluded.output_tokens,
        started_at = excluded.started_at, finished_at = excluded.finished_at
    )
    UPDATE runs SET ${SET_CHANGE}, retry_count = retry_count + retries, active_ms = coalesce(active_ms + spent_ms, 0)
    FROM held, jsonb_to_record(change) AS given(${CHANGE}) WHERE runs.id = held.id
    RETURNING token, runs.id, workspace_id AS "workspaceId", owner_id AS "ownerId", task_id AS "taskId",
              conversation_id AS "conversationId", origin::text, deliver_to AS "deliverTo",
              runs.private_data AS "privateData", scheduled_for AS "scheduledFor", started_at AS "startedAt"`;
  const byToken = new Map(runs.map(({ token, ...run }) => [token, run]));
  return steps.map(({ lease }) => byToken.get(lease.token) ?? null);
}

function totalsOf(progress: Progress): Change {
  return {
    input_tokens: progress.inputTokens,
    output_tokens: progress.outputTokens,
    cached_input_tokens: progress.cachedInputTokens,
    cost_usd: progress.costUsd,
    cache_saving_usd: progress.cacheSavingUsd,
    missing_tools: progress.missingTools,
    private_data: progress.privateData,
  };
}

function stateAfter({ transition, step }: Progress, now: Date): Change {
  const released = { lease_token: null, draft: null };
  const unblemished = { step_retries: 0, step_crashes: 0 };
  const afresh = { ...released, ...unblemished };
  switch (transition?.next) {
    case undefined:
      return {};
    case "keepLease":
      return step?.kind === "fault" ? {} : unblemished;
    case "continue":
      return { ...afresh, available_at: now, reason: transition.reason ?? null };
    case "retry":
      return { ...released, available_at: transition.at, next_retry_at: transition.at, reason: transition.reason };
    case "hold":
      return { ...released, available_at: transition.at };
    case "fallBack":
      return { ...afresh, available_at: now, on_fallback: true, reason: transition.reason };
    case "wait":
      return { ...afresh, status: "waiting", available_at: transition.until, reason: transition.reason };
  }
}

const openCalls = writtenTogether<{ id: string; token: string } & ToolStep>(
  (steps, locking) => Prisma.sql`
    WITH held AS (
      SELECT step.* FROM json_to_recordset(${steps}::json)
        AS step(id uuid, token uuid, index int, "parentIndex" int, name text, content jsonb, "startedAt" timestamptz)
      CROSS JOIN LATERAL (SELECT lease_token FROM runs WHERE id = step.id ${locking}) run
      WHERE run.lease_token = step.token
    ), opened AS (
      INSERT INTO run_steps (run_id, index, parent_index, kind, name, content, started_at)
      SELECT id, index, "parentIndex", 'tool', name, content, "startedAt" FROM held
      ON CONFLICT (run_id, index) DO UPDATE SET content = excluded.content, started_at = excluded.started_at
    )
    SELECT token FROM held`,
);

/** Written before a tool is called, so that after a crash it is known that the call may have had its effect. */
export const markBegun = ({ runId, token }: Lease, step: ToolStep): Promise<boolean> =>
  openCalls({ ...step, id: runId, token });
