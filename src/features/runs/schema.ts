import { z } from "zod";
import { deliveryViewSchema } from "@/features/channels/schema";
import { attachmentViewSchema, linkedFileSchema } from "@/features/sandbox/schema";
import type { Reason } from "@/i18n/reasons";
import { asOf, flagSchema, idAndName, idSchema, instant, named, pageSchema } from "@/lib/schemas";
import { RUN_ORIGINS, RUN_TRIGGERS } from "./origins";
import { RUN_STATUSES } from "./statuses";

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

const runStatusSchema = named("RunStatus", z.enum(RUN_STATUSES));

/** Plain text to a client, since each release adds codes. */
export const reasonCodeSchema = z.string() as z.ZodType<Reason["code"]>;

export const runViewSchema = named(
  "Run",
  z.object({
    id: z.string(),
    taskId: z.string().nullable().describe("Null for a chat message, a test run, or a run that learns a script."),
    taskName: z.string().nullable(),
    ownerId: z.string(),
    type: z.enum(["agent", "text"]),
    origin: z.enum(RUN_ORIGINS).describe("What started it."),
    parentRunId: z
      .string()
      .nullable()
      .describe("The run whose agent asked for it, or that it follows, repeats, resumes, repairs or checks."),
    inputRunIds: z.array(z.string()).describe("The runs that it follows. A join has several."),
    retryRunId: z.string().nullable().describe("The run that repeats or resumes it."),
    retriesUsed: z.int().describe("Its place among its task's automatic retries. 0 for any other run."),
    backfillId: z.string().nullable(),
    trigger: z.enum(RUN_TRIGGERS).describe("Its origin in three groups."),
    viaUrl: z.boolean().describe("A manual run that its task's trigger URL started."),
    madeBy: z
      .enum(["agent", "script", "rescue"])
      .nullable()
      .describe("`rescue` if the task's script failed and the agent took over. Null if neither has run."),
    status: runStatusSchema,
    scheduledFor: instant,
    startedAt: instant.nullable(),
    finishedAt: instant.nullable(),
    reason: z.string().nullable().describe("In your language. Its wording may change."),
    reasonCode: reasonCodeSchema.nullable().describe("The same reason as a code, which stays the same."),
    retryCount: z.int(),
    nextRetryAt: instant.nullable(),
    conversationId: z.string().nullable().describe("Null unless you can open the conversation."),
    output: z.string().nullable().describe("Null unless you may read the result."),
    attachments: z.array(attachmentViewSchema).describe("The files that were kept with `output`."),
    linkedFiles: z.array(linkedFileSchema).describe("What became of each file that `output` links."),
    inputTokens: z.int().nullable().describe("Null, like the next four, if it is unknown."),
    outputTokens: z.int().nullable(),
    cachedInputTokens: z.int().nullable().describe("The part of the input that the provider read from its cache."),
    costUsd: z.number().nullable(),
    cacheSavingUsd: z
      .number()
      .nullable()
      .describe("How much more it would have cost with no cache. It can be below 0."),
    quiet: z.boolean().describe("It succeeded with nothing to say, so nothing was sent."),
    pruned: z.boolean().describe("Retention has removed its steps."),
    isTest: z.boolean(),
    isHeartbeat: z.boolean(),
    revision: z.int().nullable().describe("The revision of its task that it started with."),
    missingTools: z.array(z.string()).describe("Sources of tools that could not be loaded."),
    folded: z
      .object({ count: z.int(), from: instant, to: instant, cause: z.string() })
      .nullable()
      .describe("Set on the one record that stands for the older fires of a long gap."),
    deliveries: z.array(deliveryViewSchema),
  }),
);
export type RunView = z.infer<typeof runViewSchema>;

/** One mark in a task's health strip. */
export const runMarkSchema = named(
  "RunMark",
  runViewSchema.pick({
    id: true,
    status: true,
    scheduledFor: true,
    reason: true,
    folded: true,
    quiet: true,
    deliveries: true,
  }),
);
export type RunMark = z.infer<typeof runMarkSchema>;

export const startedRunSchema = z.object({ runId: z.string() });
export type StartedRun = z.infer<typeof startedRunSchema>;

export const callStateSchema = z.enum(["open", "done", "failed"]).describe("`open` until the call has reported back.");

export const callSummarySchema = z.object({
  action: z.string().describe("What the call did or is to do, in your language."),
  detail: z.string().describe("The start of what went with it."),
  isWrite: z.boolean().describe("It was made, and changes something outside the sandbox."),
  isEdited: z.boolean().describe("The run's owner changed it before approving."),
});
export type CallSummary = z.infer<typeof callSummarySchema>;

const stepViewSchema = named(
  "Step",
  z.object({
    index: z.int(),
    parentIndex: z.int().nullable().describe("The step of the script that made this call, if one did."),
    kind: z
      .enum(["model", "tool", "script", "summary", "precheck", "check"])
      .describe("Any model call that failed is `model`."),
    name: z.string().describe("The model's or the tool's."),
    preview: z.string().describe("The start of what the model said, or of the tool's arguments."),
    words: callSummarySchema.nullable().describe("Set on a tool's step."),
    state: callStateSchema,
    startedAt: instant,
    finishedAt: instant.nullable(),
    inputTokens: z.int().nullable(),
    outputTokens: z.int().nullable(),
  }),
);
export type StepView = z.infer<typeof stepViewSchema>;

const excerptSchema = z.object({ text: z.string(), omittedLines: z.int() }).nullable();

export const runDetailSchema = named(
  "RunDetail",
  runViewSchema.extend({
    steps: z.array(stepViewSchema),
    precheck: z
      .object({
        diff: excerptSchema.describe(
          "What changed since the last success. Its lines start with +, -, ~, @@ or a space.",
        ),
        content: excerptSchema.describe("What it read, on a first look or a test run."),
      })
      .nullable()
      .describe("What its pre-check found. It is shown and kept as the steps are."),
    triggerBody: z
      .string()
      .nullable()
      .describe(
        "What was sent to the trigger URL, or came from the runs before it. It is shown and kept as the steps are.",
      ),
    hidden: z
      .object({
        cause: z
          .enum(["private", "topic", "earlier", "deleted"])
          .describe("`earlier` if it ran before its task was visible to the workspace."),
        ask: idAndName.nullable().describe("Its owner, unless that is you or they have left."),
      })
      .nullable()
      .describe("Why you can't read its result or cause."),
    asksYou: z.boolean().describe("It waits for a request that you may answer."),
    isShared: z.boolean().describe("It has a share link that has not expired."),
    isInChain: z.boolean().describe("It follows a run, or one follows it."),
  }),
);
export type RunDetail = z.infer<typeof runDetailSchema>;

/** The runs of one pass through a chain, in the order in which they were queued. */
export const passSchema = z.object({
  runs: z.array(
    runViewSchema.pick({
      id: true,
      taskId: true,
      taskName: true,
      inputRunIds: true,
      status: true,
      quiet: true,
      reason: true,
      startedAt: true,
      finishedAt: true,
      costUsd: true,
    }),
  ),
});
export type Pass = z.infer<typeof passSchema>;

export const stepRefSchema = z.object({
  id: idSchema,
  index: z.coerce.number<number | string>().int().min(0).max(1_000_000),
});
export type StepRef = z.infer<typeof stepRefSchema>;

/** All that a step holds: what the model said and the calls it asked for, or one call and its result. */
export const stepContentSchema = z.object({
  text: z.string().nullable(),
  calls: z.array(z.object({ name: z.string(), input: z.unknown() })),
  originalInput: z.unknown().optional().describe("The arguments that a call had, if its owner edited it."),
  result: z.string().nullable(),
  script: z.object({ code: z.string(), log: z.string(), errorLine: z.int().nullable() }).optional(),
});
export type StepContent = z.infer<typeof stepContentSchema>;

/** What a script's step stores for the trace. `outcome` is what it returned, or its error. */
export type ScriptMemo = { log?: string; outcome?: string; errorLine?: number };

const outcomeBucketSchema = z.object({ start: instant, counts: z.partialRecord(runStatusSchema, z.int()) });
export type OutcomeBucket = z.infer<typeof outcomeBucketSchema>;

/** How many runs were due in each hour or day, oldest first. */
export const outcomesSchema = z.object({ unit: z.enum(["hour", "day"]), buckets: z.array(outcomeBucketSchema), asOf });
export type Outcomes = z.infer<typeof outcomesSchema>;

export const earlierWritesSchema = named(
  "EarlierWrites",
  z.object({
    count: z.int().describe("How many calls of the earlier tries wrote outside, or may have."),
    writes: z
      .array(
        z.object({
          runId: z.string(),
          index: z.int().describe("Of its step."),
          tool: z.string(),
          preview: z.string().describe("The start of its arguments."),
          outcome: z.enum(["done", "failed", "unknown"]).describe("A call that failed may still have had an effect."),
        }),
      )
      .describe("The first 50 of those whose conversations you can see."),
    isComplete: z.boolean().describe("False if a try's trace is gone, or too old to tell reads from writes."),
  }),
);
export type EarlierWrites = z.infer<typeof earlierWritesSchema>;
