import { idempotentMutation, mutation, query } from "@/access/procedure";
import { router } from "@/server/trpc";
import { alertSettingsSchema } from "./schema";
import { getAlertSettings, setAlertSettings, testAlerts } from "./server/alert-settings";

export const alertsRouter = router({
  settings: query(getAlertSettings),
  setSettings: mutation(alertSettingsSchema, setAlertSettings),
  test: idempotentMutation(testAlerts),
});
