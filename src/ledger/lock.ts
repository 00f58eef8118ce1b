import { Prisma } from "@/generated/prisma/client";
import {
  exclusively,
  type Holding,
  type Transaction,
  transaction,
  tryLock,
  withPartOf,
} from "@/server/database/client";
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

export const HALVES = [0, 1] as const;
export type Half = (typeof HALVES)[number];

declare const holdsHalf: unique symbol;
/** A transaction that holds the queue's lock for half of the tasks. */
export type HalfLockedTx = Transaction & { readonly [holdsHalf]: true };

/** For work that touches only its own tasks' rows, so that two cores can share it. `withQueue` waits for both halves. */
export function withHalfOfQueue<Result>(half: Half, work: (tx: HalfLockedTx) => Promise<Result>): Promise<Result> {
  return withPartOf("queue", half, (tx) => work(tx as HalfLockedTx));
}

/** For a row of `tasks`. It names the other half, since the planner takes an equality to be rare. */
export function isInHalf(half: Half): Prisma.Sql {
  return Prisma.sql`get_byte(uuid_send(tasks.id), 15) % 2 <> ${1 - half}::int`;
}

/** For a change from outside the engine, which then has to look again. */
export async function changeQueue<Result>(work: (tx: LockedTx) => Promise<Result>): Promise<Result> {
  const result = await withQueue(work);
  signals.emit("work");
  return result;
}

class QueueBusy extends Error {}

/** Takes the lock for the rest of a transaction that `withQueueIfNeeded` or `withQueue` began. */
export async function joinQueue(tx: Transaction): Promise<LockedTx> {
  const locked = await tryLock(tx, "queue");
  if (!locked) throw new QueueBusy();
  return locked;
}

/**
 * For work that finds out only as it goes whether it needs the lock. Waiting for it then could deadlock with its
 * holder over the rows written so far, so if it is taken, the work is rolled back and done again under it.
 */
export function withQueueIfNeeded<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return transaction(work).catch((error) => (error instanceof QueueBusy ? withQueue(work) : Promise.reject(error)));
}
