import { nextFires, previewSchedule } from "@/features/schedules/rules";
import type { WorkCalendar } from "@/features/schedules/schema";
import { answering } from "@/server/thread-calls";
import { toCalendar, withChanges } from "../rules";
import type { WorkdaySettings } from "../schema";
import { holidaysFor, listPlaces } from "./holidays";

// The entry point of the thread for holidays, typed lists of days and long previews, each of which can take a second.

async function calendarOf(settings: WorkdaySettings, now: Date): Promise<WorkCalendar> {
  return toCalendar(settings, await holidaysFor(settings, now));
}

const functions = { calendarOf, listPlaces, nextFires, previewSchedule, withChanges };
export type DateFunctions = typeof functions;

export default answering(functions);
