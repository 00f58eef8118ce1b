import { cron } from "inngest";
import { dueEvent, inngest } from "@/drivers/dispatcher/client";
import { claimDue } from "@/engine/schedule/claim";
import { startQueued } from "./start-queued";
import { waitUntil } from "./wait-until";

/**
 * Fires the cron, interval and one-off tasks that are due. The database says which, so an event for a task that has
 * since been changed, paused or deleted does nothing. The minute's cron sweeps up after lost events.
 */
export const fire = inngest.createFunction(
  { id: "fire", triggers: [dueEvent, cron("* * * * *")] },
  async ({ event, step }) => {
    await step.run("claim", async () => {
      if ("at" in event.data) await waitUntil(event.data.at);
      await claimDue(new Date(), () => new Date());
    });
    await startQueued(step);
  },
);
