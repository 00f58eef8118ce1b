import type { Pool } from "pg";
import { type Prisma, PrismaClient } from "@/generated/prisma/client";
import { processWide } from "../process-wide";
import { SequentialAdapter } from "./adapter";

type Reads = "findUnique" | "findUniqueOrThrow" | "findFirst" | "findFirstOrThrow" | "findMany" | "count" | "groupBy";
type LedgerTables = "run" | "runStep" | "stepReply";

/** What queries go through, inside a transaction or outside one. Only the ledger writes runs. */
export type Database = Omit<Prisma.TransactionClient, "$transaction" | LedgerTables> & {
  [Table in LedgerTables]: Pick<Prisma.TransactionClient[Table], Reads>;
};

declare const isOpen: unique symbol;
declare const holds: unique symbol;

/**
 * Only `transaction` gives one. Inside it, query only through it and never wait on the network: the embedded database
 * has one connection, so anything else would wait for ever.
 */
export type Transaction = Database & { readonly [isOpen]: true };

/** A transaction that holds a lock. Only `exclusively` gives one. */
export type Holding<Lock extends keyof typeof LOCKS> = Transaction & { readonly [holds]: Lock };

const current = processWide<{ client?: PrismaClient }>("database", () => ({}));

export function attachPool(pool: Pool): void {
  current.client = new PrismaClient({
    adapter: new SequentialAdapter(pool),
    transactionOptions: { maxWait: 60_000, timeout: 120_000 },
  });
}

export function db(): Database {
  return client();
}

function client(): PrismaClient {
  if (!current.client) throw new Error("The database is not open. Start Carillon with `npm start` or `npm run dev`.");
  return current.client;
}

const awaitingCommit = processWide("awaitingCommit", () => new WeakMap<Transaction, (() => void)[]>());

export async function transaction<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
  const effects: (() => void)[] = [];
  const result = await client().$transaction((opened) => {
    const tx = opened as unknown as Transaction;
    awaitingCommit.set(tx, effects);
    return work(tx);
  });
  for (const effect of effects) effect();
  return result;
}

/** For what must not be said of work that is rolled back. */
export function afterCommit(tx: Transaction, effect: () => void): void {
  awaitingCommit.get(tx)?.push(effect);
}

const LOCKS = { queue: 1, signUp: 2, searchIndex: 3 };
const LOCK_SPACE = 0x43_41_52_4c;

/** A transaction that runs one at a time, across all servers, among those that name the same lock. */
export function exclusively<Lock extends keyof typeof LOCKS, Result>(
  lock: Lock,
  work: (tx: Holding<Lock>) => Promise<Result>,
): Promise<Result> {
  return transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(${LOCK_SPACE}::int, ${LOCKS[lock]}::int)`;
    return work(tx as Holding<Lock>);
  });
}

/** A transaction that shares a lock with the holders of its other parts. It excludes those who take the whole of it. */
export function withPartOf<Result>(
  lock: keyof typeof LOCKS,
  part: number,
  work: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  return transaction(async (tx) => {
    // Each lock's parts are numbered in a space of their own, just after that of the whole locks.
    await tx.$executeRaw`
      SELECT pg_advisory_xact_lock(${LOCK_SPACE + LOCKS[lock]}::int, ${part}::int),
             pg_advisory_xact_lock_shared(${LOCK_SPACE}::int, ${LOCKS[lock]}::int)`;
    return work(tx);
  });
}

/** Takes a lock part-way through a transaction, if that needs no wait. It may hold the lock already. */
export async function tryLock<Lock extends keyof typeof LOCKS>(
  tx: Transaction,
  lock: Lock,
): Promise<Holding<Lock> | null> {
  const taken = await tx.$executeRaw`SELECT WHERE pg_try_advisory_xact_lock(${LOCK_SPACE}::int, ${LOCKS[lock]}::int)`;
  return taken > 0 ? (tx as Holding<Lock>) : null;
}
