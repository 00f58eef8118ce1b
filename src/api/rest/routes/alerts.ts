import { alertSettingsSchema, alertSettingsViewSchema } from "@/features/alerts/schema";
import { getAlertSettings, setAlertSettings, testAlerts } from "@/features/alerts/server/alert-settings";
import { testResultSchema } from "@/lib/schemas";
import { idempotentRoute } from "../idempotent-route";
import { type Route, route } from "../route";

export const alertRoutes: Route[] = [
  route("GET", "/alerts/settings", {
    name: "getAlertSettings",
    summary: "Get where your alerts go",
    output: alertSettingsViewSchema,
    service: getAlertSettings,
  }),
  route("PATCH", "/alerts/settings", {
    name: "setAlertSettings",
    summary: "Choose where your alerts go",
    input: alertSettingsSchema,
    output: alertSettingsViewSchema,
    service: setAlertSettings,
  }),
  idempotentRoute("/alerts/test", {
    name: "testAlerts",
    summary: "Send yourself a test alert",
    output: testResultSchema,
    service: testAlerts,
  }),
];
