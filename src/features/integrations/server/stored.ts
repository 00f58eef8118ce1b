import { Prisma } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import { type Transaction, transaction } from "@/server/database/client";
import { unseal } from "@/server/sealing";

export function found<Row>(row: Row | null): Row {
  if (!row) throw new AppError("not_found", "integrations.errors.notFound");
  return row;
}

export function required<Value>(field: string, value: Value | null | undefined): Value {
  if (value === undefined || value === null) throw new AppError("invalid", "errors.input.required", { field });
  return value;
}

/** For where one value that can't be decrypted must not take the others with it. */
export function unsealOrNull(sealed: string, workspaceId: string): string | null {
  try {
    return unseal(sealed, workspaceId);
  } catch {
    return null;
  }
}

/** A transaction that writes a row whose name must be unique in its workspace. */
export function saveNamed<Result>(save: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return transaction(save).catch((error) => {
    const isTaken = error instanceof Prisma.PrismaClientKnownRequestError && error.code === "P2002";
    throw isTaken ? new AppError("conflict", "integrations.errors.nameTaken", { field: "name" }) : error;
  });
}
