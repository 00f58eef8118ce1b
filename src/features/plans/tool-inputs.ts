import { z } from "zod";
import { type Brief, detailSchema, nameSchema } from "./schema";

const index = z.int().min(0).describe("Counts from 0.");

const brief = z.object({
  name: nameSchema.describe("A few words."),
  description: detailSchema.optional(),
  expected_outcome: detailSchema.optional().describe("What will be true once it is done."),
});

export function toBrief({ name, description = "", expected_outcome = "" }: z.infer<typeof brief>): Brief {
  return { name, description, expectedOutcome: expected_outcome };
}

export const INPUTS = {
  create: brief.extend({ subtasks: z.array(brief).min(1).describe("In the order in which they will be done.") }),
  info: brief.partial(),
  revise: z.object({
    subtask_idx: index,
    action: z.enum(["add", "revise", "delete"]).describe("add puts a new subtask at the index."),
    subtask: brief.nullish().describe("Needed to add or revise."),
  }),
  subtaskState: z.object({ subtask_idx: index, state: z.enum(["todo", "in_progress", "abandoned"]) }),
  finishSubtask: z.object({ subtask_idx: index, subtask_outcome: detailSchema.describe("What really came of it.") }),
  viewSubtasks: z.object({ subtask_idx: z.array(index).optional().describe("Left out, all of them.") }),
  finishPlan: z.object({ state: z.enum(["done", "abandoned"]), outcome: detailSchema }),
  recover: z.object({ plan_id: z.string() }),
  nothing: z.object({}),
};
