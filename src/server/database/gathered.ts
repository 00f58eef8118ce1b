import type { Transaction } from "./client";

type Write<Row> = (tx: Transaction, rows: Row[]) => Promise<unknown>;

const gathering = new WeakMap<Transaction, Map<Write<never>, unknown[]>>();

/** Gives a function for use within `gather`, where all the rows that it is given share one `write`. */
export function gathered<Row>(write: Write<Row>): (tx: Transaction, row: Row) => void {
  return (tx, row) => {
    const rows = gathering.get(tx);
    if (!rows) throw new Error("Nothing would write this row.");
    rows.set(write, [...(rows.get(write) ?? []), row]);
  };
}

/** Does the work, and then writes the rows that it gave. */
export async function gather(tx: Transaction, work: () => Promise<void>): Promise<void> {
  const given = new Map<Write<never>, unknown[]>();
  gathering.set(tx, given);
  await work().finally(() => gathering.delete(tx));
  for (const [write, rows] of given) await write(tx, rows as never[]);
}
