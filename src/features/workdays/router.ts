import { workspaceProcedure } from "@/access/procedure";
import { router } from "@/server/trpc";
import { changeWorkdaysSchema, placesSchema } from "./schema";
import { listPlaces } from "./server/holidays";
import { changeWorkdays, getCalendar, getWorkdays } from "./server/workdays";

export const workdaysRouter = router({
  get: workspaceProcedure.query(({ ctx }) => getWorkdays(ctx.actor)),
  calendar: workspaceProcedure.query(({ ctx }) => getCalendar(ctx.actor)),
  places: workspaceProcedure.input(placesSchema).query(({ input }) => listPlaces(input)),
  change: workspaceProcedure.input(changeWorkdaysSchema).mutation(({ ctx, input }) => changeWorkdays(ctx.actor, input)),
});
