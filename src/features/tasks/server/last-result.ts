import type { Actor } from "@/access/actor";
import { readableAmong } from "@/access/results";
import { type Past, pastOf } from "@/access/tasks";
import type { Run } from "@/generated/prisma/client";
import { inBatches } from "@/server/database/batches";
import { db } from "@/server/database/client";

/** A task that is mostly quiet can have a great many runs since it last spoke. */
const RUNS_READ = 2000;

type LastResult = Pick<Run, "id" | "conversationId" | "privateData" | "scheduledFor"> & { output: string };

const findLastResult = inBatches(async (pasts: readonly Past[]) => {
  const found = await db().$queryRaw<(LastResult & { place: number })[]>`
    SELECT place::int, run.id, output, conversation_id AS "conversationId", private_data AS "privateData",
           scheduled_for AS "scheduledFor"
    FROM ROWS FROM (json_to_recordset(${JSON.stringify(pasts)}::json) AS ("taskId" uuid, before timestamptz))
      WITH ORDINALITY AS task(id, before, place)
    CROSS JOIN LATERAL (
      SELECT * FROM (
        SELECT * FROM runs WHERE task_id = task.id AND scheduled_for < coalesce(before, 'infinity')
        ORDER BY scheduled_for DESC LIMIT ${RUNS_READ}
      ) recent
      WHERE status = 'succeeded' AND type = 'agent' AND output IS NOT NULL ORDER BY scheduled_for DESC LIMIT 1
    ) run`;
  return pasts.map((_, index) => found.find(({ place }) => place === index + 1));
});

/**
 * What the run's task last reported, if its owner may read that. None from the run's own conversation, where it is in
 * the history unless someone has cleared it.
 */
export async function lastResultOf(
  owner: Actor,
  run: Pick<Run, "taskId" | "rules">,
  conversationId: string,
): Promise<LastResult | null> {
  const past = pastOf(run);
  const last = past && (await findLastResult(past));
  if (!last || last.conversationId === conversationId) return null;
  return (await readableAmong(db(), owner, [last.id])).size > 0 ? last : null;
}
