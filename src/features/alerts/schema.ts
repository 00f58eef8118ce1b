import { z } from "zod";
import { deliveryViewSchema } from "@/features/channels/schema";
import { destinationSchema, destinationViewSchema } from "@/lib/destination";
import { named } from "@/lib/schemas";

export const alertSettingsSchema = z.strictObject({ alertsTo: destinationSchema.nullable() });
export type AlertSettings = z.infer<typeof alertSettingsSchema>;

export const alertSettingsViewSchema = named(
  "AlertSettings",
  z.object({
    alertsTo: destinationViewSchema.nullable().describe("Null too if the channel is gone, or no longer yours to use."),
    // Nothing else would tell of its failure.
    last: deliveryViewSchema.nullable().describe("How your latest alert to that destination fared."),
  }),
);
export type AlertSettingsView = z.infer<typeof alertSettingsViewSchema>;
