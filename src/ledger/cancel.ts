import type { Prisma } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { afterCommit } from "@/server/database/client";
import { signals } from "@/server/signals";
import { type Ending, finish } from "./finish";
import type { LockedTx } from "./lock";
import { writable } from "./tables";

/** Ends the open runs at once, stops their calls in flight, and returns how many there were. */
export async function cancelOpenRuns(
  tx: LockedTx,
  where: Prisma.RunWhereInput,
  reason: Reason,
  now: Date,
  { answersChat }: Pick<Ending, "answersChat"> = {},
): Promise<number> {
  // A write, so that no step commits between reading a draft and posting it.
  const runs = await writable(tx).run.updateManyAndReturn({
    where: { ...where, finishedAt: null },
    data: { leaseToken: null },
    select: { id: true, status: true, origin: true, draft: true },
  });
  const endings = runs.map(({ id, origin, draft }): Ending => {
    // Whatever stops a chat's answer, its reader expects to keep what they were reading.
    const message = origin === "chat" && draft?.trim() ? draft : null;
    return { id, status: "cancelled", reason, message, answersChat };
  });
  await finish(tx, endings, now);
  afterCommit(tx, () => {
    for (const { id, status } of runs) if (status === "running") signals.emit("cancel", id);
  });
  return runs.length;
}
