import { z } from "zod";
import { RUN_ORIGINS, RUN_TRIGGERS } from "@/features/runs/origins";
import { RUN_STATUSES } from "@/features/runs/schema";
import { TASK_TYPES } from "@/features/tasks/options";
import { deliveryShape } from "./channels";
import { instant, named } from "./common";

const runStatusShape = named("RunStatus", z.enum(RUN_STATUSES));
export const callStateShape = z.enum(["open", "done", "failed"]);

export const runShape = named(
  "Run",
  z.object({
    id: z.string(),
    taskId: z.string().nullable().describe("Null for a chat message or a test run."),
    taskName: z.string().nullable(),
    ownerId: z.string(),
    type: z.enum(TASK_TYPES),
    origin: z.enum(RUN_ORIGINS).describe("What started it."),
    parentRunId: z.string().nullable().describe("The run whose agent asked for it, or that it resumes."),
    trigger: z.enum(RUN_TRIGGERS).describe("Its origin in three groups."),
    viaUrl: z.boolean().describe("A manual run that its task's trigger URL started."),
    status: runStatusShape,
    scheduledFor: instant,
    startedAt: instant.nullable(),
    finishedAt: instant.nullable(),
    reason: z.string().nullable().describe("In your language. Its wording may change."),
    reasonCode: z.string().nullable().describe("The same reason as a code, which stays the same."),
    retryCount: z.int(),
    nextRetryAt: instant.nullable(),
    conversationId: z.string().nullable().describe("Null, like `output`, unless you can see the conversation."),
    output: z.string().nullable(),
    inputTokens: z.int().nullable().describe("Null, like the next two, if it is unknown."),
    outputTokens: z.int().nullable(),
    costUsd: z.number().nullable(),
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
    deliveries: z.array(deliveryShape),
  }),
);

export const runMarkShape = named(
  "RunMark",
  runShape.pick({
    id: true,
    status: true,
    scheduledFor: true,
    reason: true,
    folded: true,
    quiet: true,
    deliveries: true,
  }),
);

const stepShape = named(
  "Step",
  z.object({
    index: z.int(),
    kind: z.enum(["model", "tool", "summary", "precheck", "check"]),
    name: z.string().describe("The model's or the tool's."),
    preview: z.string().describe("The start of what the model said, or of the tool's arguments."),
    state: callStateShape,
    startedAt: instant,
    finishedAt: instant.nullable(),
    inputTokens: z.int().nullable(),
    outputTokens: z.int().nullable(),
  }),
);

export const runDetailShape = named(
  "RunDetail",
  runShape.extend({
    steps: z.array(stepShape),
    triggerBody: z
      .string()
      .nullable()
      .describe("What was sent to the trigger URL. It is shown and kept as the steps are."),
  }),
);

export const stepContentShape = z.object({
  text: z.string().nullable(),
  calls: z.array(z.object({ name: z.string(), input: z.unknown() })),
  result: z.string().nullable(),
});

export const testRunShape = named(
  "TestRun",
  runDetailShape.extend({
    draft: z.string().describe("The answer so far."),
    writes: z
      .array(z.object({ index: z.int(), tool: z.string(), scope: z.string() }))
      .describe("The calls that would have written."),
  }),
);

export const outcomesShape = z.object({
  unit: z.enum(["hour", "day"]),
  buckets: z.array(z.object({ start: instant, counts: z.partialRecord(runStatusShape, z.int()) })),
});

export const approvalShape = named(
  "Approval",
  z.object({
    id: z.string(),
    runId: z.string(),
    taskId: z.string().nullable().describe("Null in chat, where `always` lasts for the conversation."),
    privateRead: z
      .object({ address: z.string(), why: z.string().describe("In your language.") })
      .nullable()
      .describe("Set if it asks because private data could leave by this address."),
    ownerId: z.string().describe("Who may decide: the run's owner."),
    tool: z.string(),
    scope: z.string().describe("What `always` would cover, such as one host. Empty for the whole tool."),
    input: z.unknown().optional().describe("The call's arguments. A secret is still its placeholder."),
    state: z.enum(["pending", "approved", "denied", "expired", "withdrawn"]),
    expiresAt: instant,
  }),
);

export const grantShape = named(
  "Grant",
  z.object({ id: z.string(), tool: z.string(), scope: z.string(), createdAt: instant }),
);
