import { randomUUID } from "node:crypto";
import type { SqlQuery } from "@prisma/driver-adapter-utils";
import { processWide } from "../process-wide";

// Prisma turns bytes into base64 and back, which holds the main thread for about 10 ms a megabyte. So it is given a
// stand-in, and the adapter gives `pg` the bytes.

const byStandIn = processWide("binaryParameters", () => new Map<unknown, Uint8Array | null>());

/** `query` must be raw SQL in a transaction, with each stand-in that `binary` gives as a `bytea` parameter. */
export async function withBinaries<Result>(
  query: (binary: (bytes: Uint8Array | null) => string) => Promise<Result>,
): Promise<Result> {
  const standIns: string[] = [];
  try {
    return await query((bytes) => {
      const standIn = randomUUID();
      standIns.push(standIn);
      byStandIn.set(standIn, bytes);
      return standIn;
    });
  } finally {
    for (const standIn of standIns) byStandIn.delete(standIn);
  }
}

export const withBinary = <Result>(
  bytes: Uint8Array | null,
  query: (standIn: string) => Promise<Result>,
): Promise<Result> => withBinaries((binary) => query(binary(bytes)));

export function withoutStandIns(query: SqlQuery): SqlQuery {
  return byStandIn.size === 0
    ? query
    : { ...query, args: query.args.map((given) => (byStandIn.has(given) ? byStandIn.get(given) : given)) };
}
