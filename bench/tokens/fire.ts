import type { NewTask } from "@/features/tasks/schema";
import { sql } from "../../tests/support/postgres";
import { type Install, makeAllDue, momentWhen } from "../rig";

/** It fires only when it is brought forward. */
export const SUMMARY_TASK: NewTask = {
  name: "Morning summary",
  prompt: "Summarise yesterday: what shipped, and what is blocked.",
  schedule: { kind: "interval", everySeconds: 86_400 },
};

/** Has the clock fire the install's one task, and waits for that run. Throws unless it succeeds. */
export async function fire(install: Install): Promise<void> {
  const due = await makeAllDue(install);
  const ended = (): Promise<{ status: string }[]> =>
    sql(install.url, "SELECT status, reason FROM runs WHERE scheduled_for >= $1 AND finished_at IS NOT NULL", [due]);
  await momentWhen(async () => (await ended()).length > 0, 200);
  const [run] = await ended();
  if (run?.status !== "succeeded") throw new Error(`The run did not succeed: ${JSON.stringify(run)}`);
}
