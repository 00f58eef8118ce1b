import { inngest, NO_RETRIES, runReadyEvent } from "@/drivers/dispatcher/client";
import { dispatchSoon, type Found, workShift } from "@/drivers/dispatcher/shift";
import { readyRuns } from "@/engine/schedule/agenda";
import { startRuns } from "@/engine/schedule/start";
import { advanceRun } from "@/engine/step/advance";
import { keepUp } from "@/engine/upkeep/upkeep";
import { urgently } from "@/server/database/pool";
import { waitUntil } from "./wait-until";

/** Takes runs through their model turns and tool calls. Each step is committed to the database, not to Inngest. */
export const advance = inngest.createFunction(
  { id: "advance", triggers: [runReadyEvent], ...NO_RETRIES },
  async ({ event }) => {
    await waitUntil(event.data.at);
    await advanceRuns();
  },
);

/** Starts what can start and takes its steps, with workspaces in turn as under the runner. Then raises the alerts. */
export async function advanceRuns(): Promise<void> {
  await workShift("runs", () => urgently(findRuns));
  await keepUp(new Date());
  dispatchSoon();
}

async function findRuns(): Promise<Found> {
  const hasStarted = await startRuns();
  // A text run ends as it starts, and its result is not to wait for the shift's end.
  if (hasStarted) dispatchSoon();
  const now = new Date();
  const runs = await readyRuns(now, now);
  return { jobs: runs.map(({ id }) => ({ id, step: () => advanceRun(id) })), mayBeMore: hasStarted };
}
