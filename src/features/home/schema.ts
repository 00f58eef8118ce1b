import { z } from "zod";
import { approvalViewSchema } from "@/features/approvals/schema";
import { deliveryViewSchema } from "@/features/channels/schema";
import { runMarkSchema } from "@/features/runs/schema";
import { destinationSchema, destinationViewSchema } from "@/lib/destination";
import { asOf, idAndName, instant, named, plainDate, textSchema } from "@/lib/schemas";
import { COUNT_CAP } from "./limits";

export const overviewRequestSchema = z.object({
  days: z.coerce.number().int().min(1).max(90).default(7).describe("The period of failures and spend, to today."),
});
export type OverviewRequest = z.infer<typeof overviewRequestSchema>;

const cappedCount = z.int().describe(`Counting stops at ${COUNT_CAP}.`);
const ofTask = { taskId: z.string(), taskName: z.string() };

const needSchema = z.object({
  kind: z.enum(["approval", "question", "paused", "ownerless", "proposal", "lapsed"]),
  id: z.string().describe("Of the approval, the task or the connection."),
  name: z.string().nullable().describe("Of the task or the connection. Null for a request in a chat."),
  text: z.string(),
  since: instant.nullable(),
  taskId: z.string().nullable(),
  approval: approvalViewSchema.nullable(),
});
export type Need = z.infer<typeof needSchema>;

const failingSchema = z.object({
  ...ofTask,
  owner: idAndName,
  kind: z.enum(["failure", "delivery", "deadline", "skip"]).describe("The gravest thing that is wrong with it."),
  since: instant,
  reason: z.string().nullable(),
  runId: z.string().nullable().describe("The run that `reason` is about."),
  mayRetry: z.boolean(),
  isPaused: z.boolean(),
  recentRuns: z.array(runMarkSchema),
});
export type Failing = z.infer<typeof failingSchema>;

const failuresSchema = z.object({
  count: cappedCount,
  tasks: z
    .array(
      z.object({
        ...ofTask,
        count: z.int(),
        tokens: z.number().nullable(),
        costUsd: z.number().nullable().describe("Of its failed runs."),
        runId: z.string().describe("The latest of them."),
        lastAt: instant,
        reason: z.string().nullable(),
        hasRecovered: z.boolean().describe("A later run has succeeded."),
      }),
    )
    .describe("Those that failed most often."),
});
export type Failures = z.infer<typeof failuresSchema>;

const resultsSchema = z.object({
  since: instant,
  succeeded: cappedCount,
  failed: cappedCount,
  skipped: cappedCount,
  results: z
    .array(z.object({ ...ofTask, runId: z.string(), at: instant, preview: z.string() }))
    .describe("The latest of each task, of those that you may read."),
});
export type Results = z.infer<typeof resultsSchema>;

const amountSchema = z.object({ tokens: z.number(), usd: z.number() });
const unitSchema = z.enum(["usd", "tokens"]).describe("What to compare by: `tokens` for want of prices.");

const spendSchema = z.object({
  unit: unitSchema,
  current: amountSchema,
  previous: amountSchema.describe("In as many days before."),
  unpricedCalls: z.int().describe("Calls in the current period that `usd` leaves out."),
  days: z.array(amountSchema.extend({ date: plainDate })).describe("Both periods, in the workspace's zone."),
  jumps: z.array(z.object({ ...ofTask, unit: unitSchema, current: z.number(), previous: z.number() })),
  asOf,
});
export type Spend = z.infer<typeof spendSchema>;

const setupSchema = z.object({
  done: z.object({ model: z.boolean(), task: z.boolean(), result: z.boolean(), channel: z.boolean() }),
  taskId: z.string().nullable().describe("Your latest task."),
});
export type Setup = z.infer<typeof setupSchema>;

export const overviewSchema = named(
  "Overview",
  z.object({
    days: z.int(),
    needsYou: z.array(needSchema),
    failing: z.array(failingSchema).describe("What is wrong now, in the whole workspace. Yours come first."),
    hasMoreFailing: z.boolean(),
    failures: failuresSchema.describe("The runs that failed in the period."),
    today: resultsSchema,
    upcoming: z.array(z.object({ ...ofTask, at: instant })),
    spend: spendSchema,
    setup: setupSchema.nullable().describe("For a new workspace, until its first result reaches a channel."),
  }),
);
export type Overview = z.infer<typeof overviewSchema>;
/** The overview without its sums. */
export type Standing = Omit<Overview, "spend">;

const weekdaySchema = z.int().min(0).max(6).nullable().describe("0 is Sunday. Null sends it every day.");

export const setSummarySchema = z.strictObject({
  summary: z
    .strictObject({
      to: destinationSchema,
      weekday: weekdaySchema.default(null),
      time: textSchema.max(20).default("09:00").describe("In your time zone."),
    })
    .nullable(),
});
export type SetSummary = z.infer<typeof setSummarySchema>;

export const summaryViewSchema = named(
  "SummarySettings",
  z.object({
    summary: z
      .object({
        to: destinationViewSchema,
        weekday: weekdaySchema,
        time: z.string(),
        nextAt: instant,
        isPrivate: z.boolean().describe("Only you read there, so it may quote results and errors."),
        last: deliveryViewSchema.nullable().describe("How the latest summary to that destination fared."),
      })
      .nullable(),
  }),
);
export type SummaryView = z.infer<typeof summaryViewSchema>;
