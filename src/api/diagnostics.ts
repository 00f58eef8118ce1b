import type { Actor } from "@/access/actor";
import { readHealth } from "@/engine/upkeep/health";
import type { Diagnostics } from "@/features/admin/schema";
import { readSecretStatus } from "@/features/admin/server/secret-status";

/** Any member may ask, so the counts, which span workspaces, are left out. */
export async function getDiagnostics({ workspaceId }: Actor): Promise<Diagnostics> {
  const now = new Date();
  const { database, engine, clock, backlog } = await readHealth(now);
  return {
    now: now.toISOString(),
    database,
    secret: await readSecretStatus(workspaceId),
    engine: { ...engine, overdueSeconds: backlog.overdueSeconds },
    clock,
  };
}
