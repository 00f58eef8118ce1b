import { z } from "zod";
import type { DeliveryView } from "@/features/channels/schema";
import type { Reason } from "@/i18n/reasons";
import type { Step } from "@/ledger/steps";
import { failsWith, flagSchema, idSchema, pageSchema } from "@/lib/schemas";
import { RUN_TRIGGERS, type RunOrigin, type RunTrigger } from "./origins";
import { isRetentionDays } from "./retention-days";

export const RUN_STATUSES = [
  "claimed",
  "running",
  "waiting",
  "succeeded",
  "failed",
  "cancelled",
  "skipped_missed",
  "skipped_busy",
] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];
export const OPEN_STATUSES: RunStatus[] = ["claimed", "running", "waiting"];

export const runFilterSchema = z.object({
  taskId: idSchema.optional(),
  status: z.enum(RUN_STATUSES).optional(),
  trigger: z.enum(RUN_TRIGGERS).optional(),
  quiet: flagSchema.optional(),
  /** The earliest and latest due time, both included: each an instant, or a whole day in the viewer's zone. */
  from: z.string().max(100).optional(),
  to: z.string().max(100).optional(),
});
export type RunFilter = z.infer<typeof runFilterSchema>;

export const listRunsSchema = pageSchema.extend(runFilterSchema.shape);
export type ListRuns = z.infer<typeof listRunsSchema>;

export type RunView = {
  id: string;
  taskId: string | null;
  taskName: string | null;
  ownerId: string;
  type: "agent" | "text";
  origin: RunOrigin;
  parentRunId: string | null;
  trigger: RunTrigger;
  /** A manual run that its task's trigger URL started. */
  viaUrl: boolean;
  status: RunStatus;
  scheduledFor: string;
  startedAt: string | null;
  finishedAt: string | null;
  reason: string | null;
  reasonCode: Reason["code"] | null;
  retryCount: number;
  nextRetryAt: string | null;
  /** Null, like `output`, for anyone who can't see the conversation. */
  conversationId: string | null;
  output: string | null;
  /** Null when the provider did not report usage. */
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
  /** It succeeded with nothing to say, so nothing was sent. */
  quiet: boolean;
  /** Retention has removed its steps. */
  pruned: boolean;
  isTest: boolean;
  isHeartbeat: boolean;
  /** The revision of its task that it started with. */
  revision: number | null;
  /** Sources of tools that could not be loaded. */
  missingTools: string[];
  /** Set on the one record that stands for the older fires of a long gap. */
  folded: { count: number; from: string; to: string; cause: string } | null;
  deliveries: DeliveryView[];
};

/** One mark in a task's health strip. */
export type RunMark = Pick<RunView, "id" | "status" | "scheduledFor" | "reason" | "folded" | "quiet" | "deliveries">;

export type StepView = {
  index: number;
  /** A model call that failed is a `model` step whose state is `failed`. */
  kind: Exclude<Step["kind"], "fault">;
  /** The start of what the model said, or of the tool's arguments. */
  preview: string;
  /** `open` for a tool call that has not reported back. */
  state: "open" | "done" | "failed";
  /** The model's or the tool's name. */
  name: string;
  startedAt: string;
  finishedAt: string | null;
  inputTokens: number | null;
  outputTokens: number | null;
};
export type RunDetail = RunView & {
  steps: StepView[];
  /** What was sent to the trigger URL. It is shown and kept as the steps are. */
  triggerBody: string | null;
};

export const stepSchema = z.object({
  id: idSchema,
  index: z.coerce.number<number | string>().int().min(0).max(1_000_000),
});
export type StepRef = z.infer<typeof stepSchema>;
/** All that a step holds: what the model said and the calls it asked for, or one call and its result. */
export type StepContent = { text: string | null; calls: { name: string; input: unknown }[]; result: string | null };

export type OutcomeBucket = { start: string; counts: Partial<Record<RunStatus, number>> };
/** How many runs were due in each hour or day, oldest first. */
export type Outcomes = { unit: "hour" | "day"; buckets: OutcomeBucket[] };

const daysSchema = z.number().refine(isRetentionDays, failsWith("runs.errors.retentionDays"));

/** Null keeps everything. */
export const retentionSchema = z.strictObject({ days: daysSchema.nullable() });
export type Retention = z.infer<typeof retentionSchema>;

export const previewRetentionSchema = z.object({
  days: z.preprocess((days) => (typeof days === "string" ? Number(days) : days), daysSchema),
});
export type PreviewRetention = z.infer<typeof previewRetentionSchema>;

export type RetentionPreview = { traces: number; quietRuns: number };
