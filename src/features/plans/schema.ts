import { z } from "zod";
import { MAX_SUBTASKS } from "@/features/agents/plan-settings";
import { grantsSchema } from "@/features/approvals/schema";
import { idSchema, instant, lineSchema, named, pageSchema, textSchema } from "@/lib/schemas";

export const nameSchema = lineSchema.max(200);
export const detailSchema = textSchema.trim().max(10_000);

// `id` is the conversation's, except where it says otherwise.

export const listPlansSchema = pageSchema.extend({ id: idSchema });
export type ListPlans = z.infer<typeof listPlansSchema>;

export const approvePlanSchema = z.strictObject({ id: idSchema, version: z.int() });
export type ApprovePlan = z.infer<typeof approvePlanSchema>;

export const abandonPlanSchema = approvePlanSchema.partial({ version: true });
export type AbandonPlan = z.infer<typeof abandonPlanSchema>;

export const editPlanSchema = approvePlanSchema.extend({
  /** The open subtasks as they should be, in order. One without a `key` is new. */
  subtasks: z
    .array(
      z.object({
        key: z.string().optional(),
        name: nameSchema,
        description: detailSchema.default(""),
        expectedOutcome: detailSchema.default(""),
      }),
    )
    .max(MAX_SUBTASKS),
});
export type EditPlan = z.infer<typeof editPlanSchema>;

export const recoverPlanSchema = z.strictObject({ id: idSchema, planId: idSchema });
export type RecoverPlan = z.infer<typeof recoverPlanSchema>;

export const savePlanSchema = z.strictObject({
  /** The task's. */
  id: idSchema,
  conversationId: idSchema,
  planId: idSchema,
  /** Which of the plan's `writes` to grant. */
  grants: grantsSchema.default([]),
});
export type SavePlan = z.infer<typeof savePlanSchema>;

const planStateSchema = z.enum(["todo", "in_progress", "done", "abandoned"]);
export type PlanState = z.infer<typeof planStateSchema>;

const briefSchema = named(
  "Brief",
  z.object({ name: z.string(), description: z.string(), expectedOutcome: z.string() }),
);
export type Brief = z.infer<typeof briefSchema>;

const outlineSchema = briefSchema.extend({ subtasks: z.array(briefSchema) });
export type Outline = z.infer<typeof outlineSchema>;

const subtaskSchema = briefSchema.extend({
  key: z.string().describe("Stays with the subtask however it is edited or moved."),
  state: planStateSchema,
  outcome: z.string().nullable(),
});
export type Subtask = z.infer<typeof subtaskSchema>;

/** A writing tool, and what a grant for it would cover. */
const writeSchema = z.object({ tool: z.string(), scope: z.string() });
export type Write = z.infer<typeof writeSchema>;

const subtaskViewSchema = subtaskSchema.extend({
  change: z.enum(["added", "edited", "moved"]).nullable().describe("Marked until the revision is approved."),
  was: briefSchema.nullable().describe("How an edited one read before."),
});
export type SubtaskView = z.infer<typeof subtaskViewSchema>;

export const planViewSchema = named(
  "Plan",
  briefSchema.extend({
    id: z.string(),
    conversationId: z.string(),
    version: z.int(),
    approved: z.boolean(),
    askerId: z.string().describe("Who may approve it."),
    state: planStateSchema,
    outcome: z.string().nullable(),
    subtasks: z.array(subtaskViewSchema),
    progress: z.number().describe("From 0 to 1."),
    was: briefSchema.nullable().describe("How it read before the revision that awaits approval."),
    removed: z.array(subtaskSchema),
    writes: z.array(writeSchema).describe("The writing tools that it has used."),
  }),
);
export type PlanView = z.infer<typeof planViewSchema>;

export const changedPlanSchema = z.object({ plan: planViewSchema });
export type ChangedPlan = z.infer<typeof changedPlanSchema>;

export const currentPlanSchema = named(
  "CurrentPlan",
  z.object({
    plan: planViewSchema.nullable(),
    finished: planViewSchema.nullable().describe("With no current plan: the last one, if it was carried out."),
    requestedBy: z.string().nullable().describe("Who asked for a plan that has yet to be made."),
    isAdmin: z.boolean().describe("Whether you may cancel other people's plans here."),
    enabled: z.boolean().describe("Whether the conversation's agent has plans on."),
    run: z.object({ id: z.string(), taskId: z.string().nullable() }).nullable().describe("The open run that holds it."),
  }),
);
export type CurrentPlan = z.infer<typeof currentPlanSchema>;

export const runPlanSchema = z.object({
  plan: planViewSchema.nullable().describe("Null if the run has none, or you can't see its conversation."),
  mayResume: z.boolean(),
  maySave: z.boolean(),
  resumedIn: z.string().nullable().describe("The run that carried on with it."),
});
export type RunPlan = z.infer<typeof runPlanSchema>;

const savedPlanViewSchema = named(
  "SavedPlan",
  z.object({
    subtaskCount: z.int(),
    savedAt: instant,
    // It came from a conversation.
    outline: outlineSchema.nullable().describe("Only the task's owner is shown it."),
  }),
);
export type SavedPlanView = z.infer<typeof savedPlanViewSchema>;

export const taskPlanSchema = z.object({ plan: savedPlanViewSchema.nullable() });
export type TaskPlan = z.infer<typeof taskPlanSchema>;

export const noTaskPlanSchema = z.object({ plan: z.null() });
export type NoTaskPlan = z.infer<typeof noTaskPlanSchema>;
