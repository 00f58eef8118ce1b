import { z } from "zod";
import { failsWith, named } from "@/lib/schemas";

/** A cap on what a task or a workspace may spend on models. Part of the stored format. */
export const budgetSchema = z
  .strictObject({
    period: z.enum(["day", "month"]),
    tokens: z.int().min(1).optional(),
    usd: z.number().positive().max(1e9).optional(),
  })
  .refine(({ tokens, usd }) => tokens !== undefined || usd !== undefined, failsWith("tasks.errors.emptyBudget"));
export type Budget = z.infer<typeof budgetSchema>;

/** Not strict, since an answer may gain fields. */
export const budgetViewSchema = named("Budget", z.object(budgetSchema.shape));
