import { readyLanes } from "@/engine/deliver/deliver";
import { dueInstants, readyRuns, summaryInstants } from "@/engine/schedule/agenda";
import { findEventRuns } from "@/engine/schedule/event-runs";
import { findQueuedRuns, findResumableRuns } from "@/engine/schedule/queued-runs";
import { db } from "@/server/database/client";
import { urgently } from "@/server/database/pool";
import { dueEvent, inngest, laneReadyEvent, runReadyEvent } from "./client";

const LOOK_AHEAD_MS = 120_000;
const MAX_INSTANTS = 1000;
const EVENTS_PER_SEND = 500;
const ASK_AGAIN_MS = 3000;
const SLOT_MS = 100;
/**
 * Inngest starts a dated event up to a few hundred ms late, so it is dated early and the function waits out the rest.
 */
export const HEAD_START_MS = 2000;

/**
 * Sends Inngest an event for everything that will need the engine soon. It changes nothing, so it is safe to repeat.
 * Returns whether it had to ask again for a fire that is overdue.
 *
 * `sent` is kept at the ids that are still wanted. Inngest drops a repeated id by itself, so that only saves traffic.
 */
export async function dispatch(now: Date, sent = new Set<string | undefined>()): Promise<boolean> {
  const until = new Date(+now + LOOK_AHEAD_MS);
  const [instants, runs, lanes, summaries] = await Promise.all([
    urgently(() => dueInstants(until, MAX_INSTANTS)),
    readyRuns(now, until),
    readyLanes(now, until),
    summaryInstants(now, until),
  ]);

  const dated = (id: string, at: number): { id: string; ts: number } => ({
    id,
    ts: Math.max(+now, at - HEAD_START_MS),
  });
  // Everything that is overdue is claimed together, so the oldest instant stands for the rest.
  const needed = instants.filter((at, place) => place === 0 || at > now);
  needed.push(...summaries.filter((at) => !instants.some((other) => +other === +at)));
  const events = [
    ...needed.map((at) => dueEvent.create({ at: +at }, dated(`due-${+at}-${generation(+now - +at)}`, +at))),
    ...slotsOf(runs, now).map((at) => runReadyEvent.create({ at }, dated(`runs-${at}`, at))),
    ...slotsOf(lanes, now).map((at) => laneReadyEvent.create({ at }, dated(`lanes-${at}`, at))),
  ];

  // A shift starts runs too, so one event is enough.
  const startable = runs.some(({ availableAt }) => availableAt <= now) ? undefined : await findStartable(now);
  // Every shift ends with a dispatch. With no id, a run that can't start after all would keep them coming.
  const id = `start-${startable?.id}-${Math.floor(+now / ASK_AGAIN_MS)}`;
  if (startable) events.push(runReadyEvent.create({ at: +now }, { id }));

  const unsent = events.filter((event) => !sent.has(event.id));
  for (let from = 0; from < unsent.length; from += EVENTS_PER_SEND) {
    await inngest.send(unsent.slice(from, from + EVENTS_PER_SEND));
  }
  sent.clear();
  for (const event of events) sent.add(event.id);
  return unsent.some(({ name, data }) => name === dueEvent.name && generation(+now - data.at) > 0);
}

/**
 * The ends of the slots of time in which some of these become ready. All servers share one event for a slot, whose
 * function waits for its end and so misses nothing. What is overdue falls in the present one, so a lost event is made good.
 */
function slotsOf(waiting: { availableAt: Date }[], now: Date): number[] {
  return [...new Set(waiting.map(({ availableAt }) => Math.ceil(Math.max(+availableAt, +now) / SLOT_MS) * SLOT_MS))];
}

async function findStartable(now: Date): Promise<{ id: string } | undefined> {
  const found = await Promise.all([findResumableRuns(db(), now), findQueuedRuns(db(), now), findEventRuns(db(), now)]);
  return found.flat().at(-1);
}

/**
 * Inngest can lose an event that it acknowledged, and would drop a second one with the same id. So what stays overdue
 * gets a new id after 2, 4, 8, 16 and 32 s and then each minute: a backlog looks like loss, and must not be fed.
 */
export function generation(overdueMs: number): number {
  const seconds = Math.max(1, overdueMs / 1000);
  return Math.floor(seconds < 60 ? Math.log2(seconds) : 5 + seconds / 60);
}
