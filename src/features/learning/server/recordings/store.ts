import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { constants, createGzip, gunzip, gzipSync } from "node:zlib";
import type { ToolResult } from "@/agent/tool";
import { Prisma } from "@/generated/prisma/client";
import { storable } from "@/ledger/storable";
import { withBinaries } from "@/server/database/binary";
import { db } from "@/server/database/client";
import { gathered } from "@/server/database/gathered";
import { RECORDED_RUNS } from "../../limits";
import type { Call } from "./calls";

/** The name under which a run's `state` is kept as the run found it. No tool can have it. */
export const FOUND_STATE = "(state)";

/** Part of the stored format. */
export type RecordedCall = Call &
  Pick<ToolResult, "response"> & {
    alias?: string;
    isWrite: boolean;
    isError: boolean;
    /** The path of its `file`. */
    savedTo?: string;
  };

export type Recording = { call: RecordedCall; reply: Uint8Array | null; file: Uint8Array | null };
export type Recorded = RecordedCall & { runId: string; index: number };

const FASTEST = { level: constants.Z_BEST_SPEED };
/** Compressing so much takes less time than handing it to another thread. */
const SHORT_LENGTH = 16_384;

/** Off the main thread, unless it is short. */
export async function compress(parts: (string | Uint8Array)[]): Promise<Buffer> {
  const [first = "", second] = parts;
  if (second === undefined && first.length <= SHORT_LENGTH) return gzipSync(first, FASTEST);
  return buffer(Readable.from(parts).pipe(createGzip(FASTEST)));
}

/** Runs that failed or that newer ones have replaced lose theirs. */
function dropOlder(taskIds: string[]): Prisma.Sql {
  return Prisma.sql`
    WITH ended AS (
      SELECT id, status = 'succeeded' AS is_success, quiet,
             row_number() OVER (PARTITION BY task_id, status ORDER BY scheduled_for DESC) AS place,
             row_number() OVER (PARTITION BY task_id, status, quiet ORDER BY scheduled_for DESC) AS place_in_kind
      FROM runs
      WHERE id = ANY(ARRAY(SELECT DISTINCT run_id FROM recorded_calls WHERE task_id = ANY(${taskIds}::uuid[])))
        AND finished_at IS NOT NULL
    ), dropped AS (
      DELETE FROM recorded_calls WHERE run_id = ANY(ARRAY(
        SELECT id FROM ended WHERE NOT is_success OR (place > ${RECORDED_RUNS} AND (quiet OR place_in_kind > 1))))
    )`;
}

type NewRecording = Recording & { runId: string; taskId: string; index: number; isFirst: boolean };

/** In the transaction that records its step. A run's first also makes room. */
export const saveRecording = gathered((tx, recordings: NewRecording[]) =>
  withBinaries((binary) => {
    const beginning = recordings.filter(({ isFirst }) => isFirst).map(({ taskId }) => taskId);
    const rows = recordings.map(
      ({ runId, index, taskId, call, reply, file }) => Prisma.sql`(${runId}::uuid, ${index}::int, ${taskId}::uuid,
        ${JSON.stringify(storable(call))}::jsonb, ${binary(reply)}::bytea, ${binary(file)}::bytea)`,
    );
    return tx.$executeRaw`
      ${beginning.length > 0 ? dropOlder(beginning) : Prisma.empty}
      INSERT INTO recorded_calls (run_id, index, task_id, call, reply, file)
      SELECT * FROM (VALUES ${Prisma.join(rows)}) AS made (run_id, index, task_id)
      WHERE (SELECT status <> 'deleted' FROM tasks WHERE id = made.task_id)
      ON CONFLICT DO NOTHING`;
  }),
);

/** Without their contents, in the order in which they were made. */
export async function listRecorded(taskId: string): Promise<(Recorded & { isKept: boolean })[]> {
  const rows = await db().$queryRaw<{ runId: string; index: number; call: RecordedCall; isKept: boolean }[]>`
    SELECT run_id AS "runId", index, call, reply IS NOT NULL AS "isKept"
    FROM recorded_calls WHERE task_id = ${taskId}::uuid ORDER BY run_id, index`;
  return rows.map(({ call, ...row }) => ({ ...call, ...row }));
}

/** Null if it was not kept, or has gone since it was listed. */
export async function loadContent({ runId, index }: Recorded, part: "reply" | "file"): Promise<Buffer | null> {
  const [row] = await db().$queryRaw<{ content: Uint8Array | null }[]>`
    SELECT ${Prisma.raw(part)} AS content FROM recorded_calls WHERE run_id = ${runId}::uuid AND index = ${index}`;
  return row?.content ? promisify(gunzip)(row.content) : null;
}
