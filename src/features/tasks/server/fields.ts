import type { Actor } from "@/access/actor";
import { statedZone } from "@/features/schedules/normalize";
import type { ScheduleInput } from "@/features/schedules/schema";
import { checkName, checkPrompt } from "@/server/limits";
import type { NewTask } from "../schema";

/** The checks that a schema can't make, since they rest on settings. */
export function checkFields({ name, prompt }: Partial<NewTask>): void {
  checkName("name", name);
  checkPrompt("prompt", prompt);
}

/** The zone in which a refusal tells the time. A stored one-off has none, so it comes from the input. */
export function refusalZone(actor: Actor, schedule: ScheduleInput): string {
  return statedZone(schedule) ?? actor.timezone;
}
