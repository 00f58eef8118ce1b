// A fire waits for whoever has the embedded database's one connection, or the queue's lock. So work on any number of
// rows goes in slices, each a statement or a transaction of its own, and everyone else gets a turn in between.
import { Prisma } from "@/generated/prisma/client";
import { type Transaction, transaction } from "./client";

const AIM_MS = 20;
const FIRST_ROWS = 100;
// Where a slice is slow whatever its size, smaller ones would only make the work endless.
const FEWEST_ROWS = 20;
const MOST_ROWS = 1000;

/** Says how many rows a slice may have, and learns from how long each takes. */
export class SliceSizer {
  rows: number;

  constructor(private readonly most = MOST_ROWS) {
    this.rows = Math.min(FIRST_ROWS, most);
  }

  /** `rowsOf` tells how many rows the slice had. One that was not full says nothing of how large it could be. */
  async time<Result>(slice: () => Promise<Result>, rowsOf: (result: Result) => number): Promise<Result> {
    const began = performance.now();
    const result = await slice();
    const growth = Math.min(AIM_MS / (performance.now() - began), rowsOf(result) < this.rows ? 1 : 1.5);
    this.rows = Math.min(this.most, Math.max(FEWEST_ROWS, Math.round(this.rows * growth)));
    return result;
  }
}

/**
 * Calls `slice` until it does fewer rows than it was allowed, and returns their sum. Call it outside any transaction,
 * and let each slice find its rows by an index. `most` is for rows that may be heavy.
 */
export async function inSlices(slice: (rows: number) => Promise<number>, most?: number): Promise<number> {
  const sizer = new SliceSizer(most);
  for (let total = 0; ; ) {
    const { rows } = sizer;
    const done = await sizer.time(() => slice(rows), Number);
    total += done;
    if (done < rows) return total;
  }
}

/** The same for a list that is at hand. */
export async function eachSlice<Item>(
  items: readonly Item[],
  work: (slice: Item[]) => Promise<unknown>,
  most?: number,
): Promise<void> {
  let done = 0;
  await inSlices(async (rows) => {
    const slice = items.slice(done, done + rows);
    if (slice.length > 0) await work(slice);
    done += slice.length;
    return slice.length;
  }, most);
}

/** A transaction for one slice. A scan would start over for each slice, and pass more and more rows that are done. */
export function byIndex<Result>(query: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return transaction(async (tx) => {
    await tx.$executeRaw`SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true)`;
    return query(tx);
  });
}

/** `where` must find its rows by an index, and no longer find one once `change` is made to it. */
export function updateInSlices(table: string, change: Prisma.Sql, where: Prisma.Sql): Promise<number> {
  const name = Prisma.raw(table);
  return inSlices((rows) =>
    byIndex(
      (tx) => tx.$executeRaw`
        UPDATE ${name} SET ${change} WHERE ctid = ANY(ARRAY(SELECT ctid FROM ${name} WHERE ${where} LIMIT ${rows}))`,
    ),
  );
}
