import { inngest, runReadyEvent } from "@/drivers/dispatcher/client";
import { expectNextStep } from "@/drivers/dispatcher/dispatch";
import { advanceRun } from "@/engine/step/advance";
import { startQueued } from "./start-queued";
import { waitUntil } from "./wait-until";

// Inngest allows 1,000 steps. A longer run goes on in a new function, from the dispatch that ends this one.
const MAX_STEPS = 500;
// Half of a self-hosted server's default workers, so that one workspace can't hold them all.
const STEPS_PER_WORKSPACE = 50;

/** Takes a run through its model turns and tool calls, one durable step each. */
export const advance = inngest.createFunction(
  {
    id: "advance",
    triggers: [runReadyEvent],
    concurrency: { key: "event.data.workspaceId", limit: STEPS_PER_WORKSPACE },
  },
  async ({ event, step }) => {
    const { at, runId } = event.data;
    let hasMore = true;
    for (let index = 0; hasMore && index < MAX_STEPS; index += 1) {
      hasMore = await step.run(`step-${index}`, async () => {
        await waitUntil(at);
        const goesOn = await advanceRun(runId);
        expectNextStep(runId, goesOn && index + 1 < MAX_STEPS);
        return goesOn;
      });
    }
    await startQueued(step);
  },
);
