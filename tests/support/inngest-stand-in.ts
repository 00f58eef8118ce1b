import { json } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { InngestTestEngine } from "@inngest/test";
import { functions } from "@inngest-functions";
import { KEYS } from "./inngest-program";
import { serveOnLoopback } from "./net";

type SentEvent = { name: string; id?: string; ts?: number; data: Record<string, unknown> };

const CRON_EVENT = "inngest/scheduled.timer";

/**
 * Stands in for the server around `@inngest/test`, which runs one function but has no queue. This adds the event API,
 * dated events and the dropping of repeated ids. Its cron comes only when asked. It has no retries or flow control, so
 * it refuses a function that asks for any.
 */
export async function startInngestStandIn() {
  for (const { opts } of functions) {
    const { id, triggers: _triggers, ...rest } = opts;
    if (!isDeepStrictEqual(rest, { retries: 0 }))
      throw new Error(`The stand-in can't run ${id} as Inngest would, with ${JSON.stringify(rest)}.`);
  }
  const seen = new Set<string>();
  const timers = new Set<NodeJS.Timeout>();
  const running = new Set<Promise<unknown>>();

  function deliver(event: SentEvent) {
    for (const fn of functions) {
      const names = fn.opts.triggers.map((trigger) => ("event" in trigger ? trigger.event : CRON_EVENT));
      if (!names.includes(event.name)) continue;
      const execution = new InngestTestEngine({ function: fn, events: [event] }).execute();
      running.add(execution);
      void execution.finally(() => running.delete(execution));
    }
  }

  const server = await serveOnLoopback(async (request, response) => {
    const body = await json(request);
    const events = request.url === `/e/${KEYS.INNGEST_EVENT_KEY}` ? (body as SentEvent[]) : [];
    for (const event of events) {
      standIn.received.push(event);
      if (event.id && seen.has(event.id)) continue;
      if (event.id) seen.add(event.id);
      if (!standIn.loses(event)) timers.add(setTimeout(deliver, Math.max(0, (event.ts ?? 0) - Date.now()), event));
    }
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ status: 200, ids: events.map((_, index) => String(index)) }));
  });

  const standIn = {
    env: { ...KEYS, INNGEST_BASE_URL: server.url },
    received: [] as SentEvent[],
    /** Which events are acknowledged and then never run. */
    loses: (_event: SentEvent) => false,
    runCron: () => deliver({ name: CRON_EVENT, data: { cron: "* * * * *" } }),
    /** How many functions are running, each of which would hold one of Inngest's workers. */
    busyWorkers: () => running.size,
    async stop() {
      standIn.loses = () => true;
      for (const timer of timers) clearTimeout(timer);
      await Promise.allSettled(running);
      await server.stop();
    },
  };
  return standIn;
}
