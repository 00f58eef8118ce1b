import { z } from "zod";
import { alertSettingsSchema } from "@/features/alerts/schema";
import { getAlertSettings, setAlertSettings, testAlerts } from "@/features/alerts/server/alert-settings";
import { previewRetentionSchema, retentionSchema } from "@/features/runs/schema";
import { getRetention, previewRetention, setRetention } from "@/features/runs/server/retention";
import { idempotentRoute } from "../idempotent-route";
import { type Route, route } from "../route";
import { nothing, testResultShape } from "../shapes/common";
import { alertSettingsShape } from "../shapes/inbox";

const retentionShape = z.object({ days: z.int().nullable().describe("Null keeps everything.") });

export const alertRoutes: Route[] = [
  route("GET", "/alerts/settings", {
    name: "getAlertSettings",
    summary: "Get where your alerts go",
    input: nothing,
    output: alertSettingsShape,
    service: getAlertSettings,
  }),
  route("PATCH", "/alerts/settings", {
    name: "setAlertSettings",
    summary: "Choose where your alerts go",
    input: alertSettingsSchema,
    output: alertSettingsShape,
    service: setAlertSettings,
  }),
  idempotentRoute("/alerts/test", {
    name: "testAlerts",
    summary: "Send yourself a test alert",
    input: nothing,
    output: testResultShape,
    service: testAlerts,
  }),
  route("GET", "/retention", {
    name: "getRetention",
    summary: "Get how long traces are kept",
    input: nothing,
    output: retentionShape,
    service: getRetention,
  }),
  route("PATCH", "/retention", {
    name: "setRetention",
    summary: "Set how long traces are kept",
    input: retentionSchema,
    output: retentionShape,
    service: setRetention,
  }),
  route("GET", "/retention/preview", {
    name: "previewRetention",
    summary: "Count what a retention period would remove",
    input: previewRetentionSchema,
    output: z.object({ traces: z.int(), quietRuns: z.int() }),
    service: previewRetention,
  }),
];
