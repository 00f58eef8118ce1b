import { normalizeSchedule, previewSchedule } from "@/features/schedules/rules";
import { previewRequestSchema, scheduleInputSchema } from "@/features/schedules/schema";
import { translate } from "@/i18n/messages";
import { AppError } from "@/lib/errors";

export const NOW = new Date("2027-01-01T00:00:00Z");
export const PROFILE_ZONE = "Asia/Kolkata";

export const normalize = (input) => normalizeSchedule(scheduleInputSchema.parse(input), PROFILE_ZONE);

export const preview = (schedule, options = {}) =>
  previewSchedule(previewRequestSchema.parse({ schedule, ...options }), PROFILE_ZONE, NOW).next;

/** The preview to the minute, which keeps expectations short. */
export const minutes = (schedule, after, count) => preview(schedule, { after, count }).map((fire) => fire.slice(0, 16));

export function refusalOf(schedule, options = {}) {
  try {
    preview(schedule, options);
  } catch (error) {
    if (error instanceof AppError) return `${error.field}: ${translate("en", error.key, error.values)}`;
    throw error;
  }
  return "accepted";
}
