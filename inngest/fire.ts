import { cron } from "inngest";
import { dueEvent, inngest, NO_RETRIES } from "@/drivers/dispatcher/client";
import { dispatchSoon } from "@/drivers/dispatcher/shift";
import { claimDue } from "@/engine/schedule/claim";
import { urgently } from "@/server/database/pool";
import { advanceRuns } from "./advance";
import { waitUntil } from "./wait-until";

/**
 * Fires the cron, interval and one-off tasks that are due. The database says which, so an event for a task that has
 * since been changed, paused or deleted does nothing. The minute's cron sweeps up after lost events.
 */
export const fire = inngest.createFunction(
  { id: "fire", triggers: [dueEvent, cron("* * * * *")], ...NO_RETRIES },
  async ({ event }) => {
    if ("at" in event.data) await waitUntil(event.data.at);
    await urgently(() => claimDue(new Date(), () => new Date()));
    dispatchSoon();
    await advanceRuns();
  },
);
