import { Prisma } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import type { Transaction } from "@/server/database/client";
import type { Lease } from "./leases";
import type { ScriptStep } from "./steps";
import { storable } from "./storable";
import { writtenTogether } from "./together";

// What is written of a task's own script, besides its step's end.

const openScripts = writtenTogether<{ id: string; token: string; state: string | null } & ScriptStep>(
  (steps, locking) => Prisma.sql`
    WITH held AS (
      SELECT step.* FROM json_to_recordset(${steps}::json)
        AS step(id uuid, token uuid, index int, name text, content jsonb, "startedAt" timestamptz, state text)
      CROSS JOIN LATERAL (SELECT lease_token FROM runs WHERE id = step.id ${locking}) run
      WHERE run.lease_token = step.token
    ), opened AS (
      INSERT INTO run_steps (run_id, index, kind, name, content, started_at)
      SELECT id, index, 'script', name, content, "startedAt" FROM held
    ), given AS (
      INSERT INTO step_replies (run_id, index, json) SELECT id, index, state FROM held WHERE state IS NOT NULL
    )
    UPDATE runs SET made_by = 'script', input_tokens = 0, output_tokens = 0, cached_input_tokens = 0, cost_usd = 0,
                    cache_saving_usd = 0
    FROM held WHERE runs.id = held.id
    RETURNING token`,
);

/**
 * Opens the step, and says whether the lease still holds. The run has used no tokens until it calls a model. `state` is
 * what the script starts with, and is kept as the step's reply.
 */
export const beginScript = ({ runId, token }: Lease, step: ScriptStep, state: string | null): Promise<boolean> =>
  openScripts({ ...step, id: runId, token, state });

/** Hands the run to the agent, in the transaction that records the script's failure. */
export async function beginRescue(tx: Transaction, runId: string, failure: Reason): Promise<void> {
  await tx.$executeRaw`
    WITH run AS (UPDATE runs SET made_by = 'rescue' WHERE id = ${runId}::uuid)
    UPDATE run_steps SET content = content || ${JSON.stringify(storable({ failure }))}::jsonb
    WHERE run_id = ${runId}::uuid AND kind = 'script'`;
}
