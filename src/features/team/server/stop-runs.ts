import type { Prisma } from "@/generated/prisma/client";
import type { LockedTx } from "@/ledger/lock";
import { changeQueue } from "@/ledger/lock";
import { cancelOpenRuns } from "@/ledger/queue";
import { signals } from "@/server/signals";

/** Cancels the open runs of people who may no longer run any. */
export type StopRuns = (runs: Prisma.RunWhereInput) => Promise<void>;

/** `changeQueue` for work that stops runs. Their calls in flight are aborted once it has committed. */
export async function changeQueueStopping<Result>(
  now: Date,
  work: (tx: LockedTx, stopRuns: StopRuns) => Promise<Result>,
): Promise<Result> {
  const inFlight: { id: string }[] = [];
  const result = await changeQueue((tx) =>
    work(tx, async (runs) => {
      inFlight.push(...(await tx.run.findMany({ where: { ...runs, status: "running" }, select: { id: true } })));
      await cancelOpenRuns(tx, runs, { code: "ownerLeft" }, now);
    }),
  );
  for (const { id } of inFlight) signals.emit("cancel", id);
  return result;
}
