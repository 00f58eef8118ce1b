import { mutation, query } from "@/access/procedure";
import { router } from "@/server/trpc";
import { changeWorkdaysSchema, placesRequestSchema } from "./schema";
import { inDatesThread } from "./server/in-thread";
import { changeWorkdays, getCalendar, getWorkdays } from "./server/workdays";

export const workdaysRouter = router({
  get: query(getWorkdays),
  calendar: query(getCalendar),
  places: query(placesRequestSchema, (_, input) => inDatesThread("listPlaces", input)),
  change: mutation(changeWorkdaysSchema, changeWorkdays),
});
