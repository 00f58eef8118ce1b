import { inngest, laneReadyEvent, NO_RETRIES } from "@/drivers/dispatcher/client";
import { type Found, workShift } from "@/drivers/dispatcher/shift";
import { deliver, LANES_PER_CHANNEL, readyLanes } from "@/engine/deliver/deliver";
import { waitUntil } from "./wait-until";

/** Sends what is due, to every destination. */
export const deliverLanes = inngest.createFunction(
  { id: "deliver", triggers: [laneReadyEvent], ...NO_RETRIES },
  async ({ event }) => {
    await waitUntil(event.data.at);
    await workShift("lanes", findLanes, LANES_PER_CHANNEL);
  },
);

async function findLanes(): Promise<Found> {
  const now = new Date();
  const lanes = await readyLanes(now, now);
  return { jobs: lanes.map(({ lane, channelId }) => ({ id: lane, group: channelId, step: () => deliver(lane) })) };
}
