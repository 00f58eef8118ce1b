import { transaction } from "@/server/database/client";
import { log } from "@/server/log";
import { AlreadyHandled, closeEvent, type Pending, pendingEvents, recordFault } from "./events";
import { handleDeparture } from "./handle-departure";
import { handleMessage } from "./handle-message";
import { answerIn } from "./refusals";

const MAX_FAULTS = 3;

/**
 * Handles the oldest stored events, and says whether there may be more or one has to be tried again. Any number of
 * servers may do so at once: none passes an event of a chat until it is closed, so each chat keeps its order.
 */
export async function handlePending(clock: () => Date = () => new Date()): Promise<"idle" | "more" | "retry"> {
  const events = await pendingEvents();
  const blocked = new Set<string>();
  for (const event of events) {
    const chat = `${event.channel.id} ${event.message.chat.id}`;
    if (!blocked.has(chat) && !(await tryToHandle(event, clock()))) blocked.add(chat);
  }
  if (blocked.size > 0) return "retry";
  return events.length > 0 ? "more" : "idle";
}

async function tryToHandle(event: Pending, now: Date): Promise<boolean> {
  try {
    await (event.faults < MAX_FAULTS ? handleEvent(event, now) : giveUp(event, now));
    return true;
  } catch (err) {
    if (err instanceof AlreadyHandled) return true;
    log.error({ err, channelId: event.channel.id }, "Could not handle a chat message");
    await recordFault(event);
    return false;
  }
}

function handleEvent({ message, ...event }: Pending, now: Date): Promise<void> {
  return "leaverIds" in message
    ? handleDeparture({ ...event, message }, now)
    : handleMessage({ ...event, message }, now);
}

function giveUp(event: Pending, now: Date): Promise<void> {
  const answer = "sender" in event.message ? answerIn(undefined, "failed") : undefined;
  return transaction((tx) => closeEvent(tx, event, { answer }, now));
}
