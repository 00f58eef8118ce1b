import { exclusively, type Holding } from "@/server/database/client";
import { signals } from "@/server/signals";

/** A transaction that holds the queue's lock. */
export type LockedTx = Holding<"queue">;

/**
 * Claiming, starting, cancelling and editing tasks all take one lock, each for one short batch. So none of them has
 * to reason about the others: a paused task can't be half started, nor a conversation taken twice.
 */
export function withQueue<Result>(work: (tx: LockedTx) => Promise<Result>): Promise<Result> {
  return exclusively("queue", work);
}

/** For a change from outside the engine, which then has to look again. */
export async function changeQueue<Result>(work: (tx: LockedTx) => Promise<Result>): Promise<Result> {
  const result = await withQueue(work);
  signals.emit("work");
  return result;
}
