import { inngest, laneReadyEvent } from "@/drivers/dispatcher/client";
import { dispatch } from "@/drivers/dispatcher/dispatch";
import { deliver, SENDS_PER_CHANNEL } from "@/engine/deliver/deliver";
import { waitUntil } from "./wait-until";

// Inngest allows 1,000 steps. A longer backlog goes on in a new function, as does a send after a gap or a retry.
const MAX_PARTS = 500;

/** Sends what is due to one destination, one durable step to a part. */
export const deliverLane = inngest.createFunction(
  { id: "deliver", triggers: [laneReadyEvent], concurrency: { key: "event.data.channelId", limit: SENDS_PER_CHANNEL } },
  async ({ event, step }) => {
    const { at, lane } = event.data;
    let hasMore = true;
    for (let index = 0; hasMore && index < MAX_PARTS; index += 1) {
      hasMore = await step.run(`part-${index}`, () => waitUntil(at).then(() => deliver(lane)));
    }
    await step.run("dispatch", () => dispatch(new Date()));
  },
);
