import { z } from "zod";
import type { DeliveryView } from "@/features/channels/schema";
import { type Destination, destinationSchema } from "@/lib/destination";

export const alertSettingsSchema = z.strictObject({ alertsTo: destinationSchema.nullable() });
export type AlertSettings = z.infer<typeof alertSettingsSchema>;

export type AlertSettingsView = {
  /** Null too if the channel is gone, or no longer the member's to use. */
  alertsTo: Destination | null;
  /** How their latest alert to that destination fared, since nothing else tells of its failure. */
  last: DeliveryView | null;
};
