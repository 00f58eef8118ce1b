import type { Locale } from "@/i18n/locales";
import { explainReason } from "@/i18n/reasons";
import { inBatches } from "@/server/database/batches";
import { db } from "@/server/database/client";

const findReason = inBatches(async (ids: readonly string[]) => {
  const runs = await db().run.findMany({ where: { id: { in: [...ids] } }, select: { id: true, reason: true } });
  return ids.map((id) => runs.find((run) => run.id === id)?.reason ?? null);
});

/** For copying into another conversation, which has other readers and would outlast the quote. */
export async function reasonWithoutQuote(runId: string, locale: Locale): Promise<string | null> {
  return explainReason(await findReason(runId), locale);
}
