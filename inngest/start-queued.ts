import type { GetStepTools } from "inngest";
import type { inngest } from "@/drivers/dispatcher/client";
import { dispatch } from "@/drivers/dispatcher/dispatch";
import { startRuns } from "@/engine/schedule/start";
import { keepUp } from "@/engine/upkeep/upkeep";

/**
 * What follows a fire or a run: start whatever can now start, raise alerts, and send the events for what comes next.
 */
export async function startQueued(step: GetStepTools<typeof inngest>): Promise<void> {
  // One step, since each costs a round trip to Inngest and all three are safe to repeat.
  await step.run("start", async () => {
    while (await startRuns());
    await keepUp(new Date());
    await dispatch(new Date());
  });
}
