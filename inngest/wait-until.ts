import { setTimeout as sleep } from "node:timers/promises";
import { HEAD_START_MS } from "@/drivers/dispatcher/dispatch";

/** Waits out an event's head start by this server's clock. Inngest's own sleep can end early. */
export async function waitUntil(at: number): Promise<void> {
  // An event that is far too early just finds nothing to do, and is sent again once it is overdue.
  const limit = performance.now() + 5 * HEAD_START_MS;
  const left = (): number => Math.min(at - Date.now(), limit - performance.now());
  while (left() > 0) await sleep(left());
}
