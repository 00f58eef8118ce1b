import type { Actor } from "@/access/actor";
import { getRun } from "@/features/runs/server/runs";
import { at, finish, runsOf, tick } from "./app";

/** Fires the task at a time of its schedule, and takes the run as far as it goes with the clock stopped there. */
export async function fired(owner: Actor, task: { id: string }, time = "09:00") {
  await tick(at(time));
  const { id } = (await runsOf(owner, task)).at(-1);
  await finish(id, () => at(time));
  return getRun(owner, { id });
}
