import { z } from "zod";
import { PRECHECK_CONDITIONS, type Precheck, type SuccessRule } from "@/features/runs/run-rules";
import type { RunDetail, RunMark } from "@/features/runs/schema";
import { type Schedule, scheduleInputSchema } from "@/features/schedules/schema";
import { type Budget, budgetSchema } from "@/features/usage/budget";
import { type Destination, destinationSchema } from "@/lib/destination";
import {
  byIdSchema,
  flagSchema,
  idSchema,
  lineSchema,
  pageSchema,
  proseSchema,
  readOnly,
  textSchema,
} from "@/lib/schemas";
import { BULK_ACTIONS, MAX_BULK_TASKS, TASK_SORTS, TASK_STATUSES, TASK_TYPES } from "./options";

export const TASK_DEFAULTS = { graceSeconds: 300, timeoutSeconds: 600, maxConcurrency: 1 } as const;

const DAY_SECONDS = 86_400;

const targetSchema = z.discriminatedUnion("mode", [
  z.strictObject({ mode: z.literal("new"), topicId: idSchema.nullish() }),
  z.strictObject({ mode: z.literal("fixed"), conversationId: idSchema.nullable() }),
  z.strictObject({
    mode: z.literal("channel"),
    conversationId: idSchema.nullish(),
    topicId: idSchema.nullish(),
    chatName: readOnly,
  }),
]);
export type TargetInput = z.infer<typeof targetSchema>;

const MAX_DESTINATIONS = 20;

const precheckSchema = z.strictObject({
  url: lineSchema.max(2000),
  runWhen: z.enum(PRECHECK_CONDITIONS).optional(),
});

const successSchema = z.strictObject({
  tools: z.array(lineSchema.max(200)).max(20).optional(),
  sentence: textSchema.trim().max(1000).optional(),
});

const readOnlyFields = {
  status: readOnly,
  statusReason: readOnly,
  nextRunAt: readOnly,
  startedCount: readOnly,
  runsLeft: readOnly,
  revision: readOnly,
  isHeartbeat: readOnly,
  owner: readOnly,
  recentRuns: readOnly,
  createdAt: readOnly,
  updatedAt: readOnly,
};

// Strict, since a misspelt field that was silently dropped would leave a task doing something else.
export const newTaskSchema = z.strictObject({
  name: lineSchema,
  type: z.enum(TASK_TYPES).optional(),
  prompt: proseSchema,
  schedule: scheduleInputSchema,
  agentId: idSchema.optional(),
  enabled: z.boolean().optional(),
  target: targetSchema.optional(),
  deliverTo: z.array(destinationSchema).max(MAX_DESTINATIONS).optional(),
  saveToInbox: z.boolean().optional(),
  graceSeconds: z
    .int()
    .min(0)
    .max(366 * DAY_SECONDS)
    .optional(),
  timeoutSeconds: z
    .int()
    .min(1)
    .max(7 * DAY_SECONDS)
    .optional(),
  maxConcurrency: z.int().min(1).max(100).optional(),
  quiet: z.boolean().optional(),
  precheck: precheckSchema.nullish(),
  success: successSchema.nullish(),
  maxRunTokens: z.int().min(1).max(2_000_000_000).nullish(),
  budget: budgetSchema.nullish(),
  ...readOnlyFields,
  id: readOnly,
  version: readOnly,
});
export type NewTask = z.infer<typeof newTaskSchema>;

export const resumeTaskSchema = z.object({
  id: idSchema,
  runNow: z.boolean().optional().describe("If its time passed while it was paused, run it once now and complete it."),
});
export type ResumeTask = z.infer<typeof resumeTaskSchema>;

export const updateTaskSchema = newTaskSchema
  .partial()
  .extend({ ...resumeTaskSchema.shape, version: z.int().optional() });
export type UpdateTask = z.infer<typeof updateTaskSchema>;

export const listTasksSchema = pageSchema.extend({
  search: textSchema.trim().optional(),
  status: z.enum(TASK_STATUSES).optional(),
  type: z.enum(TASK_TYPES).optional(),
  /** A user's id, or "me". */
  owner: idSchema.optional(),
  sort: z.enum(TASK_SORTS).optional(),
});
export type ListTasks = z.infer<typeof listTasksSchema>;

const keepDeliveriesSchema = flagSchema
  .optional()
  .describe("On deleting: go on with the results that are waiting to be sent. Otherwise they are cancelled.");

export const deleteTaskSchema = byIdSchema.extend({ keepDeliveries: keepDeliveriesSchema });
export type DeleteTask = z.infer<typeof deleteTaskSchema>;

export const bulkChangeSchema = z.strictObject({
  action: z.enum(BULK_ACTIONS),
  ids: z.array(idSchema).min(1).max(MAX_BULK_TASKS),
  keepDeliveries: keepDeliveriesSchema,
});
export type BulkChange = z.infer<typeof bulkChangeSchema>;
export type BulkAction = BulkChange["action"];
export type BulkResult = { changed: number; unchanged: { id: string; reason: string }[] };

export type TaskType = (typeof TASK_TYPES)[number];
export type TaskStatus = (typeof TASK_STATUSES)[number];
export type TaskSort = (typeof TASK_SORTS)[number];

/** A null id stands for a topic or conversation that the viewer can't open. */
export type Target =
  | { mode: "new"; topicId?: string | null }
  | { mode: "fixed"; conversationId: string | null }
  | { mode: "channel"; conversationId: string | null; chatName?: string | null };

/** All that an edit can change. A revision holds one, so it is part of the stored format. */
export type TaskSettings = {
  name: string;
  type: TaskType;
  prompt: string;
  /** Null if what is stored can't be read. */
  schedule: Schedule | null;
  agentId: string;
  target: Target;
  deliverTo: Destination[];
  saveToInbox: boolean;
  graceSeconds: number;
  timeoutSeconds: number;
  maxConcurrency: number;
  quiet: boolean;
  precheck: Precheck | null;
  success: SuccessRule | null;
  maxRunTokens: number | null;
  budget: Budget | null;
};

export type TaskView = TaskSettings & {
  id: string;
  version: number;
  revision: number;
  /** Managed on its agent's Heartbeat page. */
  isHeartbeat: boolean;
  enabled: boolean;
  status: TaskStatus;
  /** Why Carillon paused the task by itself. */
  statusReason: string | null;
  nextRunAt: string | null;
  /** Scheduled runs that count towards an end after N runs. */
  startedCount: number;
  /** Null unless it ends after N runs. */
  runsLeft: number | null;
  owner: { id: string; name: string };
  /** The last ten, newest first. */
  recentRuns: RunMark[];
  createdAt: string;
  updatedAt: string;
};

export const saveNotesSchema = z.strictObject({ id: idSchema, notes: textSchema, version: z.int().optional() });
export type SaveNotes = z.infer<typeof saveNotesSchema>;
export type NotesView = { notes: string; version: number; limit: number };

export const listRevisionsSchema = pageSchema.extend({ id: idSchema });
export type ListRevisions = z.infer<typeof listRevisionsSchema>;

export const revisionSchema = z.object({
  id: idSchema,
  number: z.coerce.number<number | string>().int().min(1).max(2_000_000_000),
});
export type RevisionRef = z.infer<typeof revisionSchema>;

export type RevisionView = {
  number: number;
  author: { id: string; name: string };
  createdAt: string;
  /** The settings that differ from the revision before. */
  changed: (keyof TaskSettings)[];
};
export type RevisionDetail = RevisionView & { settings: TaskSettings; previous: TaskSettings | null };

/** With `taskId`, whatever is left out comes from that task. */
export const testRunSchema = newTaskSchema
  .pick({
    name: true,
    prompt: true,
    agentId: true,
    timeoutSeconds: true,
    quiet: true,
    precheck: true,
    success: true,
    maxRunTokens: true,
    budget: true,
  })
  .partial()
  .extend({ taskId: idSchema.optional() });
export type TestRun = z.infer<typeof testRunSchema>;

export type TestRunView = RunDetail & {
  /** The answer so far. */
  draft: string;
  /** The calls that would have written. A grant names a tool and a scope. */
  writes: { index: number; tool: string; scope: string }[];
};

/** `hint` is the URL's last characters. */
export type TriggerUrlView = { hint: string; createdAt: string; lastUsedAt: string | null };
/** `url` is shown once. It is only a path if the instance has no public address. */
export type NewTriggerUrl = { trigger: TriggerUrlView; url: string };
