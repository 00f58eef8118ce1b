import { Prisma } from "@/generated/prisma/client";
import { inBatches } from "@/server/database/batches";
import { db } from "@/server/database/client";

// Runs that fire together write together, since a statement and its commit cost far more than one more row.

/** A larger write goes alone, so that no statement grows far with the crowd. */
export const SHARED_WRITE_BYTES = 32_768;

/**
 * To wait for one of several runs would hold up the rest, and could deadlock with a cancel of several. So those that
 * are locked are passed over, and each must then be tried alone.
 */
export const lockingRuns = (count: number): Prisma.Sql =>
  Prisma.raw(`FOR NO KEY UPDATE OF runs${count > 1 ? " SKIP LOCKED" : ""}`);

type Row = { token: string; json: string };

/**
 * Gives a function that writes one run's row and says whether it did. `statement` gets the JSON of the rows that go
 * together and the clause that locks their runs, and returns the `token` of each that it wrote.
 */
export function writtenTogether<Given extends { token: string }>(
  statement: (rows: string, locking: Prisma.Sql) => Prisma.Sql,
): (given: Given) => Promise<boolean> {
  async function write(rows: readonly Row[]): Promise<boolean[]> {
    const json = `[${rows.map((row) => row.json)}]`;
    const written = await db().$queryRaw<{ token: string }[]>(statement(json, lockingRuns(rows.length)));
    const tokens = new Set(written.map(({ token }) => token));
    return rows.map(({ token }) => tokens.has(token));
  }
  const writeAlone = async (row: Row): Promise<boolean> => (await write([row]))[0] === true;

  const writeWithOthers = inBatches(async (rows: readonly Row[]): Promise<(boolean | "alone")[]> => {
    if (rows.length === 1) return write(rows);
    const written = await write(rows).catch(() => rows.map(() => false));
    return written.map((isWritten) => isWritten || "alone");
  });

  return async (given) => {
    const row = { token: given.token, json: JSON.stringify(given) };
    const answer = row.json.length > SHARED_WRITE_BYTES ? "alone" : await writeWithOthers(row);
    return answer === "alone" ? writeAlone(row) : answer;
  };
}
