import { z } from "zod";
import type { Actor } from "@/access/actor";
import { readHealth } from "@/engine/upkeep/health";
import { readSecretStatus } from "@/features/admin/server/secret-status";
import { instant } from "@/lib/schemas";

export const diagnosticsSchema = z.object({
  now: instant.describe("By the server's clock, which decides when tasks fire."),
  database: z.object({ kind: z.enum(["embedded", "postgres"]), version: z.string(), clockAheadMs: z.number() }),
  secret: z.object({
    matchesDatabase: z.boolean().describe("Whether this server's secret is the one that the database has on record."),
    unreadableKeys: z.number().describe("How many of this workspace's stored keys it doesn't open."),
  }),
  engine: z.object({
    driver: z.enum(["runner", "inngest"]),
    isTicking: z.boolean(),
    tickedAt: instant.nullable(),
    overdueSeconds: z.number().describe("How long the oldest fire that is due has waited to be claimed."),
  }),
  clock: z.object({
    behindSeconds: z
      .number()
      .describe("How far the server's clock is behind the engine's last tick, past two minutes."),
    steppedBack: z
      .object({ at: instant, seconds: z.number() })
      .nullable()
      .describe("When the clock was found to have gone back, if that was in the last day."),
  }),
});
export type Diagnostics = z.infer<typeof diagnosticsSchema>;

/** Any member may ask, so the counts, which span workspaces, are left out. */
export async function getDiagnostics({ workspaceId }: Actor): Promise<Diagnostics> {
  const now = new Date();
  const { database, engine, clock, backlog } = await readHealth(now);
  const { kind, version, clockAheadMs } = database;
  return {
    now: now.toISOString(),
    database: { kind, version, clockAheadMs },
    secret: await readSecretStatus(workspaceId),
    engine: { ...engine, overdueSeconds: backlog.overdueSeconds },
    clock,
  };
}
