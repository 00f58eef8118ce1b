import type { Locale } from "@/i18n/locales";
import { explainReason } from "@/i18n/reasons";
import { inBatches } from "@/server/database/batches";
import type { Database } from "@/server/database/client";
import { db } from "@/server/database/client";

const findReason = inBatches(async (ids: readonly string[]) => {
  const runs = await db().run.findMany({ where: { id: { in: [...ids] } }, select: { id: true, reason: true } });
  return ids.map((id) => runs.find((run) => run.id === id)?.reason ?? null);
});

/** For copying into another conversation, which has other readers and would outlast the quote. */
export async function reasonWithoutQuote(runId: string, locale: Locale): Promise<string | null> {
  return explainReason(await findReason(runId), locale);
}

/** Erases every `Quote` of these runs. Whatever stores one outside a run's steps belongs here. */
export async function eraseQuotes(tx: Database, runIds: string[]): Promise<void> {
  if (runIds.length === 0) return;
  await tx.$executeRaw`
    WITH own AS (
      UPDATE runs SET reason = reason - 'quote' WHERE id = ANY(${runIds}::uuid[]) AND reason -> 'quote' IS NOT NULL
    ), alerts AS (
      UPDATE inbox_items SET reason = (reason - 'quote') #- '{cause,quote}'
      WHERE run_id = ANY(${runIds}::uuid[]) AND reason IS NOT NULL
    ), forwarded AS (
      -- An alert or a request on its way to a channel is already in words.
      DELETE FROM deliveries WHERE run_id = ANY(${runIds}::uuid[]) AND kind <> 'result'
    )
    UPDATE deliveries SET reason = reason - 'quote'
    WHERE run_id = ANY(${runIds}::uuid[]) AND kind = 'result' AND reason -> 'quote' IS NOT NULL`;
}
