import { Prisma } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import { gathered } from "@/server/database/gathered";
import type { Lease } from "./leases";
import type { Step } from "./steps";
import { storable } from "./storable";

/** All of a run's steps, given the outer ones. The inner ones' texts stay in the database: only the trace reads them. */
export async function withInnerSteps(runId: string, outer: Step[]): Promise<Step[]> {
  if (!outer.some((step) => "memo" in step.content)) return outer;
  const inner = await db().$queryRaw<Step[]>`
    SELECT index, parent_index AS "parentIndex", kind::text, name, content #- '{result,text}' AS content,
           input_tokens AS "inputTokens", output_tokens AS "outputTokens",
           started_at AS "startedAt", finished_at AS "finishedAt"
    FROM run_steps WHERE run_id = ${runId}::uuid AND parent_index IS NOT NULL`;
  return [...outer, ...inner].sort((a, b) => a.index - b.index);
}

/** All but the first part of a reply, one statement at a time. Its step must have been marked as begun. */
export async function saveLaterParts({ runId, token }: Lease, index: number, parts: string[]): Promise<void> {
  for (let part = 1; part < parts.length; part++) {
    await db().$executeRaw`
      INSERT INTO step_replies (run_id, index, part, json)
      SELECT id, ${index}, ${part}, ${parts[part]} FROM runs
      WHERE id = ${runId}::uuid AND lease_token = ${token}::uuid FOR NO KEY UPDATE
      ON CONFLICT (run_id, index, part) DO UPDATE SET json = excluded.json`;
  }
}

/** In the transaction that records its step. Any further parts are from a try that was cut off. */
export const saveReply = gathered((tx, replies: { runId: string; index: number; parts: string[] }[]) => {
  const rows = replies.map(
    ({ runId, index, parts }) => Prisma.sql`(${runId}::uuid, ${index}::int, ${parts[0]}, ${parts.length}::int)`,
  );
  return tx.$executeRaw`
    WITH reply (run_id, index, json, parts) AS (VALUES ${Prisma.join(rows)}), stale AS (
      DELETE FROM step_replies old USING reply
      WHERE old.run_id = reply.run_id AND old.index = reply.index AND old.part >= reply.parts
    )
    INSERT INTO step_replies (run_id, index, json) SELECT run_id, index, json FROM reply`;
});

/** For a step that is still open, so that a cancel or a crash leaves what it has logged. */
export async function saveMemo({ runId, token }: Lease, index: number, memo: object): Promise<void> {
  await db().$executeRaw`
    UPDATE run_steps SET content = jsonb_set(content, '{memo}', ${JSON.stringify(storable(memo))}::jsonb)
    WHERE index = ${index} AND run_id = (
      SELECT id FROM runs WHERE id = ${runId}::uuid AND lease_token = ${token}::uuid FOR NO KEY UPDATE)`;
}

/** The parts of its JSON. Null once the run has ended. */
export async function loadReply(runId: string, index: number): Promise<string[] | null> {
  const parts: string[] = [];
  for (let part = 0; ; part++) {
    const [row] = await db().$queryRaw<{ json: string; hasMore: boolean }[]>`
      SELECT json, EXISTS (SELECT FROM step_replies WHERE (run_id, index, part) = (this.run_id, this.index, this.part + 1))
                   AS "hasMore"
      FROM step_replies this WHERE run_id = ${runId}::uuid AND index = ${index} AND part = ${part}`;
    if (!row) return null;
    parts.push(row.json);
    if (!row.hasMore) return parts;
  }
}
