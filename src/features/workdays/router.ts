import { mutation, query } from "@/access/procedure";
import { router } from "@/server/trpc";
import { changeWorkdaysSchema, placesRequestSchema } from "./schema";
import { listPlaces } from "./server/holidays";
import { changeWorkdays, getCalendar, getWorkdays } from "./server/workdays";

export const workdaysRouter = router({
  get: query(getWorkdays),
  calendar: query(getCalendar),
  places: query(placesRequestSchema, (_, input) => listPlaces(input)),
  change: mutation(changeWorkdaysSchema, changeWorkdays),
});
