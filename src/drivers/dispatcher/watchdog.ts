import { setTimeout as sleep } from "node:timers/promises";
import { finishSends } from "@/engine/deliver/deliver";
import { watchClock } from "@/engine/upkeep/clock/watch";
import { isTicking } from "@/engine/upkeep/last-tick";
import { startWakeLoop } from "@/lib/wake-loop";
import { log } from "@/server/log";
import { asProxyError } from "@/server/outbound/proxy-error";
import { localUrl } from "@/server/settings";
import { signals } from "@/server/signals";
import type { Driver } from "../driver";
import { dueEvent, inngest } from "./client";
import { dispatch } from "./dispatch";
import { startPruningInngest } from "./prune";
import { allowShifts } from "./shift";

const WATCH_EVERY_MS = 3000;
// In a crowd, each run that ends asks for a pass. A rest after each keeps them to a fifth of the time.
const REST_PER_PASS = 4;
const LONGEST_REST_MS = 500;
const REGISTER_TIMEOUT_MS = 10_000;

/**
 * Dispatches after each edit, after each function's work, and every few seconds. It lives outside Inngest, which can't
 * notice its own absence, and registers the functions again whenever Inngest has stopped calling.
 */
export function startDispatcher(): Driver {
  const sent = new Set<string | undefined>();
  let isRegistered = false;

  async function pass(): Promise<Date> {
    const began = performance.now();
    await watchClock().catch((err) => log.error({ err }, "Could not follow the clock back"));
    try {
      if (!isRegistered || !(await isTicking(new Date()))) {
        await register();
        sent.clear();
      }
      // An overdue fire may mean that Inngest restarted empty between two passes.
      isRegistered = !(await dispatch(new Date(), sent));
    } catch (error) {
      // An Inngest that was away may come back empty.
      isRegistered = false;
      report(error);
    }
    await sleep(Math.min(REST_PER_PASS * (performance.now() - began), LONGEST_REST_MS));
    return new Date(Date.now() + WATCH_EVERY_MS);
  }

  allowShifts(true);
  const loop = startWakeLoop(pass);
  const pruning = startPruningInngest();
  signals.on("work", loop.wake);
  return {
    async stop() {
      allowShifts(false);
      signals.off("work", loop.wake);
      await Promise.all([loop.stop(), pruning?.stop(), finishSends()]);
    },
  };
}

function report(err: unknown): void {
  const cause = asProxyError(err)?.message ?? String(err);
  if (cause.startsWith("PrismaClient")) log.error({ err }, "Could not read what is due");
  else log.error({ cause }, "Could not hand work to Inngest. Check INNGEST_BASE_URL and the keys");
}

async function register(): Promise<void> {
  const response = await fetch(`${localUrl()}/api/inngest`, {
    method: "PUT",
    signal: AbortSignal.timeout(REGISTER_TIMEOUT_MS),
  });
  const answer = await response.text();
  if (!response.ok) throw new Error(`Registering the functions failed with ${response.status}: ${answer}`);
  await inngest.send(dueEvent.create({ at: Date.now() }));
}
