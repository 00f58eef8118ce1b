import type { Run, ScriptState } from "@/generated/prisma/client";
import type { WrittenRun } from "@/ledger/progress";
import { carried } from "@/lib/private-data";
import { type Database, db } from "@/server/database/client";

// The `state` that a task's scripts keep between runs.

type State = Pick<ScriptState, "json" | "privateData">;

export const NO_STATE: State = { json: "{}", privateData: [] };

/** A run that began before its task was taken over has no claim on the new owner's. */
export async function readState(taskId: string, ownerId: string): Promise<State> {
  return (await db().scriptState.findFirst({ where: { taskId, task: { ownerId } } })) ?? NO_STATE;
}

/**
 * Reads it for a run that may change it. Runs take turns, or one would undo another's changes: it is `busy` until the
 * run that took it last ends or waits for someone. A live run takes it from a backfill's, whose changes are older.
 */
export async function takeState(taskId: string, { id, ownerId, backfillId }: Run): Promise<State | "busy"> {
  const [row] = await db().$queryRaw<(State | { json: null })[]>`
    WITH task AS (
      SELECT id FROM tasks WHERE id = ${taskId}::uuid AND owner_id = ${ownerId}::uuid AND status <> 'deleted'
    ), free AS (
      SELECT turn FROM script_states state WHERE task_id = ${taskId}::uuid
        AND NOT EXISTS (SELECT FROM runs WHERE id = state.run_id AND id <> ${id}::uuid AND status = 'running'
                          AND (backfill_id IS NULL OR ${backfillId !== null}))
    ), taken AS (
      INSERT INTO script_states AS state (task_id, run_id) SELECT id, ${id}::uuid FROM task
      ON CONFLICT (task_id) DO UPDATE SET run_id = excluded.run_id, turn = state.turn + 1
      WHERE state.turn = (SELECT turn FROM free)
      RETURNING json, private_data
    )
    SELECT json, private_data AS "privateData" FROM task LEFT JOIN taken ON true`;
  return row?.json === null ? "busy" : (row ?? NO_STATE);
}

/** For the run whose turn it is. */
export async function saveState(tx: Database, { id, taskId, privateData }: WrittenRun, json: string): Promise<void> {
  await tx.$executeRaw`
    UPDATE script_states SET json = ${json}, private_data = ${json === NO_STATE.json ? [] : carried(privateData)}::text[]
    WHERE task_id = ${taskId}::uuid AND run_id = ${id}::uuid`;
}
