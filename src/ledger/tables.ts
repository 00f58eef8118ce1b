import type { Prisma } from "@/generated/prisma/client";
import type { Database } from "@/server/database/client";

/** Runs and their steps, which `Database` lets everything else only read. The import rules keep this in the ledger. */
export function writable(tx: Database): Pick<Prisma.TransactionClient, "run" | "runStep"> {
  return tx as Prisma.TransactionClient;
}
