import { z } from "zod";
import { MAX_DAYS_APART, MAX_RUN_COUNT, MIN_INTERVAL_SECONDS } from "@/features/schedules/schema";
import { settingsSchema } from "@/features/tasks/settings";
import { flagSchema, lineSchema, textSchema } from "@/lib/schemas";
import { tidy } from "@/lib/time/parse";

// A job as QwenPaw stores it. Like QwenPaw, this takes "120" for 120 and "true" for true, and ignores other keys.

/** Null and blank count as left out. */
export function optional<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  const isBlank = (value: unknown): boolean => value === null || (typeof value === "string" && value.trim() === "");
  return z.preprocess((value) => (isBlank(value) ? undefined : value), schema.optional());
}

export function number(schema: z.ZodNumber): z.ZodType<number | undefined> {
  const read = (value: unknown): unknown => (typeof value === "string" ? Number(value.normalize("NFKC")) : value);
  return optional(z.preprocess(read, schema));
}

function choice<const Option extends string>(...options: [Option, ...Option[]]): z.ZodType<Option | undefined> {
  const read = (value: unknown): unknown => (typeof value === "string" ? tidy(value).toLowerCase() : value);
  return optional(z.preprocess(read, z.enum(options)));
}

const asText = (value: unknown): unknown => (typeof value === "number" ? String(value) : value);

export const word = optional(z.preprocess(asText, textSchema.trim().max(500)));
export const flag = optional(
  z.preprocess((value) => (typeof value === "object" ? value : String(value).trim()), flagSchema),
);

const { maxConcurrency, timeoutSeconds, graceSeconds } = settingsSchema.shape;

const scheduleSchema = z.object({
  type: choice("cron", "once", "interval"),
  cron: word,
  run_at: word,
  timezone: word,
  repeat_every_days: number(z.int().min(1).max(MAX_DAYS_APART)),
  repeat_end_type: choice("never", "until", "count"),
  repeat_until: word,
  repeat_count: number(z.int().min(1).max(MAX_RUN_COUNT)),
  /** With the type `interval`, which is Carillon's own. */
  every_seconds: number(
    z
      .int()
      .min(MIN_INTERVAL_SECONDS)
      .max(MAX_DAYS_APART * 86_400),
  ),
});

const metaSchema = optional(z.record(z.string(), z.unknown()));

const dispatchSchema = z.object({
  channel: word,
  target: optional(z.object({ user_id: word, session_id: word })),
  mode: choice("stream", "final"),
  silent: flag,
  meta: metaSchema,
});

export const jobSchema = z.object({
  id: word,
  name: z.preprocess(asText, lineSchema),
  enabled: flag,
  schedule: scheduleSchema,
  task_type: choice("text", "agent"),
  text: optional(z.preprocess(asText, textSchema)),
  request: optional(z.object({ input: z.unknown().optional() })),
  dispatch: optional(dispatchSchema),
  save_result_to_inbox: flag,
  runtime: optional(
    z.object({
      max_concurrency: number(maxConcurrency),
      timeout_seconds: number(timeoutSeconds),
      misfire_grace_seconds: number(graceSeconds),
      share_session: flag,
      tool_safety: flag,
    }),
  ),
  meta: metaSchema,
});
export type Job = z.infer<typeof jobSchema>;
export type JobSchedule = Job["schedule"];
