import { z } from "zod";
import { PRECHECK_CONDITIONS } from "@/features/runs/run-rules";
import { runMarkSchema } from "@/features/runs/schema";
import { scheduleSchema } from "@/features/schedules/schema";
import { TASK_STATUSES, TASK_TYPES } from "@/features/tasks/options";
import { budgetViewSchema } from "@/features/usage/budget";
import { destinationViewSchema } from "@/lib/destination";
import { idAndName, instant, named } from "@/lib/schemas";

const targetShape = named(
  "Target",
  z
    .discriminatedUnion("mode", [
      z.object({ mode: z.literal("new"), topicId: z.string().nullish() }),
      z.object({ mode: z.literal("fixed"), conversationId: z.string().nullable() }),
      z.object({ mode: z.literal("channel"), conversationId: z.string().nullable(), chatName: z.string().nullish() }),
    ])
    .describe("Where a task runs. A null id stands for a topic or conversation that you can't open."),
);

const settingsShape = named(
  "TaskSettings",
  z.object({
    name: z.string(),
    type: z.enum(TASK_TYPES),
    prompt: z.string().describe("For a text task, the text."),
    schedule: scheduleSchema.nullable().describe("Null if what is stored can't be read."),
    agentId: z.string(),
    target: targetShape,
    deliverTo: z.array(destinationViewSchema),
    saveToInbox: z.boolean(),
    graceSeconds: z.int(),
    timeoutSeconds: z.int(),
    maxConcurrency: z.int(),
    quiet: z.boolean(),
    precheck: z.object({ url: z.string(), runWhen: z.enum(PRECHECK_CONDITIONS) }).nullable(),
    success: z.object({ tools: z.array(z.string()).optional(), sentence: z.string().optional() }).nullable(),
    maxRunTokens: z.int().nullable(),
    budget: budgetViewSchema.nullable(),
  }),
);

export const taskShape = named(
  "Task",
  z.object({
    id: z.string(),
    ...settingsShape.shape,
    version: z.int().describe("Moves on with every change."),
    revision: z.int().describe("Moves on with every change of settings."),
    isHeartbeat: z.boolean(),
    enabled: z.boolean(),
    status: z.enum(TASK_STATUSES),
    statusReason: z.string().nullable().describe("Why Carillon paused the task by itself."),
    nextRunAt: instant.nullable(),
    startedCount: z.int().describe("Scheduled runs that count towards `end.count`."),
    runsLeft: z.int().nullable().describe("How many of `end.count` are still to come. Null with no such end."),
    owner: idAndName,
    recentRuns: z.array(runMarkSchema).describe("The last ten, newest first."),
    createdAt: instant,
    updatedAt: instant,
  }),
);

export const bulkResultShape = z.object({
  changed: z.int(),
  unchanged: z.array(z.object({ id: z.string(), reason: z.string() })),
});

export const notesShape = named(
  "Notes",
  z.object({ notes: z.string(), version: z.int(), limit: z.int().describe("In characters.") }),
);

export const revisionShape = named(
  "Revision",
  z.object({
    number: z.int(),
    author: idAndName,
    createdAt: instant,
    changed: z.array(z.string()).describe("The settings that differ from the revision before."),
  }),
);

export const revisionDetailShape = revisionShape.extend({
  settings: settingsShape,
  previous: settingsShape.nullable(),
});

export const triggerShape = named(
  "Trigger",
  z.object({
    hint: z.string().describe("The URL's last characters."),
    createdAt: instant,
    lastUsedAt: instant.nullable(),
  }),
);
