import { setTimeout as sleep } from "node:timers/promises";
import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { type Health, readHealth } from "@/engine/upkeep/health";
import { metrics } from "@/server/metrics";
import { processWide } from "@/server/process-wide";
import { settings } from "@/server/settings";
import { hashToken } from "@/server/tokens";
import { bearerToken } from "./http";

// Under Prometheus's own limit of 10 s, so that a scrape during an outage still says that the database is down.
const PATIENCE_MS = 5000;

export async function handleMetrics(request: Request): Promise<Response> {
  const token = settings().CARILLON_METRICS_TOKEN;
  if (!token) return Response.json({ message: "Set CARILLON_METRICS_TOKEN to turn metrics on." }, { status: 404 });
  if (hashToken(bearerToken(request) ?? "") !== hashToken(token)) {
    const message = "Send CARILLON_METRICS_TOKEN as `Authorization: Bearer TOKEN`.";
    return Response.json({ message }, { status: 401, headers: { "www-authenticate": "Bearer" } });
  }

  const health = await Promise.race([
    readHealth(new Date()).catch(() => null),
    sleep(PATIENCE_MS, null, { ref: false }),
  ]);
  const all = Registry.merge([metrics.registry, gaugesOf(health), processWide("processMetrics", watchProcess)]);
  return new Response(await all.metrics(), {
    headers: { "content-type": all.contentType, "cache-control": "no-store" },
  });
}

/** Begun at the first scrape, since sampling the event loop wakes an idle server. */
function watchProcess(): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register });
  return register;
}

/** Read from the database, so every server gives the same. */
function gaugesOf(health: Health | null): Registry {
  const registry = new Registry();
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
    new Gauge({ name: `carillon_${name}`, help, labelNames, registers: [registry] });

  gauge("database_up", "Whether the database answered this scrape.").set(Number(health !== null));
  if (!health) return registry;

  const { engine, backlog } = health;
  gauge("engine_up", "Whether any server's engine is ticking.").set(Number(engine.isTicking));
  gauge("active_tasks", "Tasks that will fire again.").set(backlog.activeTasks);
  gauge("overdue_tasks", "Tasks with a fire that is due and has no record yet.").set(backlog.overdueTasks);
  gauge("overdue_seconds", "How long the oldest of those fires has been due.").set(backlog.overdueSeconds);
  const open = gauge("open_runs", "Runs that have not ended.", ["status"]);
  for (const status of ["claimed", "running", "waiting"] as const) open.set({ status }, backlog[status]);
  gauge("pending_deliveries", "Messages waiting to be sent.").set(backlog.pendingDeliveries);
  gauge("pending_delivery_seconds", "How long the oldest of those has waited.").set(backlog.pendingSeconds);
  return registry;
}
