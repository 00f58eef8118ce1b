import { db } from "@/server/database/client";
import { opens, sealedValues } from "@/server/database/sealed-values";
import { ownFingerprint } from "@/server/database/secret-check";
import type { Diagnostics } from "../schema";

/** A server's secret matched when it started, but another may since have been started in its place. */
export async function readSecretStatus(workspaceId: string): Promise<Diagnostics["secret"]> {
  const recorded = await db().secretFingerprint.findFirst();
  const keys = await sealedValues((sql) => db().$queryRawUnsafe(sql));
  return {
    matchesDatabase: !recorded || recorded.fingerprint === ownFingerprint(),
    unreadableKeys: keys.filter((key) => key.workspaceId === workspaceId && !opens(key)).length,
  };
}
