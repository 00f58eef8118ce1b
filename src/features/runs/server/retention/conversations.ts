import { Prisma } from "@/generated/prisma/client";
import { eraseFromConversation } from "@/ledger/erase";
import type { LockedTx } from "@/ledger/lock";
import { db } from "@/server/database/client";
import { isSpare, PLAN_IS_ALIVE } from "./needed";
import { oldRuns, removeFilesAndRecordings } from "./runs";
import { type Age, some, type Walk } from "./walk";

// A conversation can be of any size, and one that is still in use must be bounded too. So first its old runs leave it,
// then its other old messages, and only what is left empty is deleted.

const { raw, sql } = Prisma;
const MESSAGES_AT_ONCE = 200;
const FOR_EVER = new Date("9999-01-01");

/** A run or a plan is working from what was said in it. */
const isAtWork = (id: string): Prisma.Sql => sql`(
  ${some(sql`runs WHERE conversation_id = ${raw(id)} AND status IN ('running', 'waiting')`)}
  OR ${some(sql`plan_requests WHERE conversation_id = ${raw(id)}`)}
  OR ${some(sql`(SELECT * FROM plans WHERE conversation_id = ${raw(id)} ORDER BY version DESC LIMIT 1) plan WHERE ${PLAN_IS_ALIVE}`)})`;

export function conversations(age: Age): Walk[] {
  const { workspaceId, cutoff } = age;
  const all = { table: "conversations", date: "last_message_at", within: sql`workspace_id = ${workspaceId}::uuid` };
  const isLoose = sql`run_id IS NULL AND created_at < ${cutoff}`;
  const firstLoose = (id: string): Prisma.Sql => sql`
    (SELECT * FROM messages WHERE conversation_id = ${raw(id)} ORDER BY position LIMIT ${MESSAGES_AT_ONCE}) head WHERE ${isLoose}`;
  const files = sql`sandbox_files WHERE sandbox_id = (SELECT id FROM sandboxes WHERE conversation_id = old.id)`;
  return [
    {
      ...oldRuns(age),
      goes: sql`old.conversation_id IS NOT NULL AND ${isSpare("old", workspaceId, cutoff)} AND NOT ${isAtWork("old.conversation_id")}`,
      counted: "messages",
      weight: sql`(SELECT count(*) FROM messages WHERE run_id = old.id)`,
      lighten: removeFilesAndRecordings,
      remove: takeOutRuns,
    },
    {
      ...all,
      until: FOR_EVER,
      goes: sql`old.created_at < ${cutoff} AND ${some(firstLoose("old.id"))} AND NOT ${isAtWork("old.id")}`,
      counted: "messages",
      weight: sql`(SELECT count(*) FROM messages WHERE conversation_id = old.id AND ${isLoose})`,
      async remove(tx, ids) {
        const removed = await tx.$executeRaw`
          DELETE FROM messages WHERE id = ANY(ARRAY(
            SELECT loose.id FROM unnest(${ids}::uuid[]) place(id), LATERAL (SELECT id FROM ${firstLoose("place.id")}) loose
            LIMIT ${MESSAGES_AT_ONCE}))`;
        return removed > 0;
      },
    },
    {
      ...all,
      goes: sql`NOT (
        ${some(sql`tasks WHERE conversation_id = old.id AND status <> 'deleted'`)}
        OR ${some(sql`chats WHERE conversation_id = old.id`)} OR ${some(sql`${files} AND updated_at >= ${cutoff}`)}
        OR ${isAtWork("old.id")}
        OR ${some(sql`runs run WHERE conversation_id = old.id AND NOT ${isSpare("run", workspaceId, cutoff)}`)})`,
      counted: "conversations",
      lighten: (ids) => removeOldFiles(ids, cutoff),
      remove: (tx, ids) => tx.$executeRaw`
        DELETE FROM conversations old WHERE id = ANY(${ids}::uuid[])
          AND NOT ${some(sql`runs WHERE conversation_id = old.id`)} AND NOT ${some(sql`messages WHERE conversation_id = old.id`)}`,
    },
  ];
}

/** As when their conversation is deleted, which would take their plans and messages with it. */
async function takeOutRuns(tx: LockedTx, ids: string[]): Promise<void> {
  const where = { runId: { in: ids } };
  await tx.plan.deleteMany({ where });
  await tx.message.deleteMany({ where });
  await eraseFromConversation(tx, ids);
}

async function removeOldFiles(ids: string[], cutoff: Date): Promise<void> {
  const files = await db().sandboxFile.findMany({
    where: { sandbox: { conversationId: { in: ids } }, bytes: { gt: 100_000 } },
    select: { sandboxId: true, path: true },
  });
  for (const { sandboxId, path } of files) {
    await db().$executeRaw`
      WITH gone AS (
        DELETE FROM sandbox_files WHERE sandbox_id = ${sandboxId}::uuid AND path = ${path} AND updated_at < ${cutoff} RETURNING bytes
      )
      UPDATE sandboxes SET bytes = sandboxes.bytes - gone.bytes FROM gone WHERE id = ${sandboxId}::uuid`;
  }
}
