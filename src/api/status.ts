import type { UserCaller } from "@/access/caller";
import { type Health, readHealth } from "@/engine/upkeep/health";
import { type LastDay, readLastDay } from "@/engine/upkeep/last-day";
import { requireInstanceAdmin } from "@/features/admin/server/users";
import { settings } from "@/server/settings";
import manifest from "../../package.json";

export type InstanceStatus = Health & {
  lastDay: LastDay;
  server: { version: string; node: string; startedAt: string; memoryBytes: number };
  setup: { publicUrl: string | null; model: string | null; hasMail: boolean; hasMetrics: boolean; hasPing: boolean };
};

export async function getStatus(admin: UserCaller): Promise<InstanceStatus> {
  const now = admin.clock();
  await requireInstanceAdmin(admin);
  const given = settings();
  return {
    ...(await readHealth(now)),
    lastDay: await readLastDay(now),
    server: {
      version: manifest.version,
      node: process.versions.node,
      startedAt: new Date(performance.timeOrigin).toISOString(),
      memoryBytes: process.memoryUsage.rss(),
    },
    setup: {
      publicUrl: given.CARILLON_PUBLIC_URL ?? null,
      model: given.CARILLON_MODEL ?? null,
      hasMail: Boolean(given.CARILLON_SMTP_URL),
      hasMetrics: Boolean(given.CARILLON_METRICS_TOKEN),
      hasPing: Boolean(given.CARILLON_PING_URL),
    },
  };
}
