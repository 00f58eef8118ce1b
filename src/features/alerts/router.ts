import { creatingProcedure, workspaceProcedure } from "@/access/procedure";
import { router } from "@/server/trpc";
import { alertSettingsSchema } from "./schema";
import { getAlertSettings, setAlertSettings, testAlerts } from "./server/alert-settings";

export const alertsRouter = router({
  settings: workspaceProcedure.query(({ ctx }) => getAlertSettings(ctx.actor)),
  setSettings: workspaceProcedure
    .input(alertSettingsSchema)
    .mutation(({ ctx, input }) => setAlertSettings(ctx.actor, input)),
  test: creatingProcedure.mutation(({ ctx }) => testAlerts(ctx.actor)),
});
