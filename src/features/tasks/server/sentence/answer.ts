import { parseLooseJson } from "@/agent/loose-json";
import { readPreset } from "@/features/schedules/cron/presets";
import { findZone, readSchedule } from "@/features/schedules/rules";
import type { Schedule } from "@/features/schedules/schema";
import { AppError } from "@/lib/errors";
import type { Unplaced } from "../../sentence-schema";
import { type Answer, answerSchema } from "./prompt";

/** What the model made of a sentence. `doubts` are what could not go into the schedule. */
export function readAnswer(
  reply: string,
  zone: string,
): { answer: Answer; schedule: Schedule | null; doubts: Unplaced[] } {
  const answer = answerIn(reply);
  const { schedule, unplaced } = timingIn(answer, zone);
  return { answer, schedule, doubts: unplaced };
}

function answerIn(text: string): Answer {
  const parsed = parseLooseJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  // Models write null for what they were told to leave out.
  const given = "value" in parsed && JSON.parse(JSON.stringify(parsed.value, (_, value) => value ?? undefined));
  const { data } = answerSchema.safeParse(given);
  if (!data) throw new AppError("conflict", "tasks.sentence.unreadable");
  return data;
}

/** Whether the form can hold it with its time of day left blank. */
function hasOneTime(schedule: Schedule): boolean {
  if (schedule.kind === "cron") return !schedule.activeHours && readPreset(schedule.cron) !== null;
  return schedule.kind === "once" || schedule.kind === "days";
}

function timingIn(answer: Answer, ownZone: string): { schedule: Schedule | null; unplaced: Unplaced[] } {
  const unplaced: Unplaced[] = answer.unclear.map(({ about, words = "" }) => ({ kind: about, words }));
  const doubts = (kind: Unplaced["kind"]): boolean => unplaced.some((doubt) => doubt.kind === kind);

  const named = doubts("zone") ? undefined : answer.timezone || answer.schedule?.timezone;
  const zone = named && findZone(named);
  if (named && !zone) unplaced.push({ kind: "zone", words: named });
  if (doubts("schedule")) return { schedule: null, unplaced };

  const schedule = answer.schedule && readSchedule({ ...answer.schedule, timezone: zone || ownZone });
  if (schedule && (!doubts("time") || hasOneTime(schedule))) return { schedule, unplaced };
  const missing: Unplaced = { kind: answer.schedule ? "schedule" : "noSchedule", words: "" };
  return { schedule: null, unplaced: [missing, ...unplaced.filter(({ kind }) => kind !== "time")] };
}
