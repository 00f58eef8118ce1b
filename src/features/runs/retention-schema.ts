import { z } from "zod";
import { failsWith } from "@/lib/schemas";

const MOST_DAYS = 3650;

/** Each thing that can be given a period: what it covers, and the fewest days that it may have. */
export const PERIODS = {
  days: { covers: "Traces, with their attachments, and quiet runs.", least: 1 },
  attachmentDays: { covers: "Attachments.", least: 1 },
  deliveryDays: { covers: "The records of deliveries that have ended.", least: 1 },
  inboxDays: { covers: "Inbox items, read or not.", least: 1 },
  runDays: { covers: "Whole runs.", least: 1 },
  conversationDays: { covers: "Messages, the results of their runs, and conversations that are then empty.", least: 1 },
  // So that no admin can act and then soon wipe the record of it.
  auditDays: { covers: "The audit log, earlier revisions of tasks, and expired invitations.", least: 90 },
  // Far longer than any budget's period.
  usageDays: { covers: "Daily totals of usage.", least: 366 },
} as const;
export type Period = keyof typeof PERIODS;
export const PERIOD_NAMES = Object.keys(PERIODS) as Period[];

function byPeriod<Field extends z.ZodType>(field: (period: Period) => Field): Record<Period, Field> {
  const fields = PERIOD_NAMES.map((period) => [period, field(period).describe(PERIODS[period].covers)]);
  return Object.fromEntries(fields);
}

function daysOf(period: Period): z.ZodNumber {
  const { least } = PERIODS[period];
  const isInRange = (days: number): boolean => Number.isInteger(days) && days >= least && days <= MOST_DAYS;
  return z.number().refine(isInRange, failsWith("runs.errors.retentionDays", { least }));
}

export const setRetentionSchema = z
  .strictObject(byPeriod((period) => daysOf(period).nullable().optional()))
  .describe("Days to keep each for. Null keeps it for good, and one that is left out stays as it is.");
export type SetRetention = z.infer<typeof setRetentionSchema>;

export const retentionSchema = z.object(byPeriod(() => z.int().nullable())).describe("Null keeps it for good.");
export type Retention = z.infer<typeof retentionSchema>;

export const previewRetentionSchema = z.object(
  byPeriod((period) =>
    z.preprocess((days) => (typeof days === "string" ? Number(days) : days), daysOf(period)).optional(),
  ),
);
export type PreviewRetention = z.infer<typeof previewRetentionSchema>;

export const retentionPreviewSchema = z.object({
  traces: z.int(),
  quietRuns: z.int(),
  attachments: z.int(),
  deliveries: z.int(),
  inboxItems: z.int(),
  runs: z.int(),
  messages: z.int(),
  conversations: z.int(),
  auditEvents: z.int(),
  revisions: z.int(),
  usageTotals: z.int(),
  estimated: z.array(z.string()).describe("The counts that were too large to make exactly, and come from a sample."),
});
export type RetentionPreview = z.infer<typeof retentionPreviewSchema>;
export type Counted = Exclude<keyof RetentionPreview, "estimated">;

/** What a preview counts for each period. */
export const COUNTED: Record<Period, Counted[]> = {
  days: ["traces", "quietRuns"],
  attachmentDays: ["attachments"],
  deliveryDays: ["deliveries"],
  inboxDays: ["inboxItems"],
  runDays: ["runs"],
  conversationDays: ["messages", "conversations"],
  auditDays: ["auditEvents", "revisions"],
  usageDays: ["usageTotals"],
};
