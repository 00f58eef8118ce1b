import { cpSync, mkdtempSync } from "node:fs";
import path from "node:path";
import { inject } from "vitest";
import { createDatabase } from "./postgres";

type DatabaseKind = "embedded" | "postgres";

export const databaseKinds: DatabaseKind[] = inject("postgresUrl") ? ["embedded", "postgres"] : ["embedded"];

export function scratchFolder() {
  return mkdtempSync(path.join(inject("scratchFolder"), "data-"));
}

/** The settings for a new, empty database. The default is the quicker one that this machine has. */
export async function freshStorage(kind = databaseKinds.at(-1)): Promise<Record<string, string>> {
  const folder = scratchFolder();
  if (kind === "postgres")
    return { CARILLON_DATA_DIR: folder, DATABASE_URL: await createDatabase(inject("postgresUrl")) };
  cpSync(path.join(inject("scratchFolder"), "template"), path.join(folder, "database"), { recursive: true });
  return { CARILLON_DATA_DIR: folder };
}
