import { z } from "zod";
import { asOf, instant, named, pageSchema, plainDate, textSchema } from "@/lib/schemas";
import { budgetSchema, budgetViewSchema } from "./budget";

const date = textSchema.max(100).optional();

export const reportRequestSchema = z.object({
  from: date,
  to: date,
  sort: z.enum(["tokens", "usd"]).default("tokens"),
  limit: pageSchema.shape.limit,
});
export type ReportRequest = z.infer<typeof reportRequestSchema>;

export const setBudgetSchema = z.strictObject({ budget: budgetSchema.nullable() });
export type SetBudget = z.infer<typeof setBudgetSchema>;

/** A figure is null if it is known for none of the calls, and leaves out the calls for which it is unknown. */
const totalsSchema = z.object({
  calls: z.int(),
  inputTokens: z.int().nullable(),
  outputTokens: z.int().nullable(),
  cachedInputTokens: z.int().nullable().describe("The part of the input that providers read from their caches."),
  costUsd: z.number().nullable(),
  cacheSavingUsd: z.number().nullable().describe("How much more it would have cost with no cache. It can be below 0."),
  unmeteredCalls: z.int().describe("Calls whose tokens are unknown, and so are left out of the sums."),
  unpricedCalls: z.int().describe("Calls whose cost is unknown."),
});
export type Totals = z.infer<typeof totalsSchema>;

const shareSchema = totalsSchema.extend({
  id: z.string().nullable().describe("Null for the calls of no task: chat and test runs."),
  name: z.string().nullable().describe("Null for something that is gone."),
});
export type Share = z.infer<typeof shareSchema>;

const breakdownSchema = named(
  "UsageBreakdown",
  z.object({
    items: z.array(shareSchema).describe("The largest shares."),
    count: z.int().describe("How many shares there are in all."),
  }),
);

const savingSchema = z.object({
  runs: z.int().describe("Successful runs that a script made or began."),
  spentTokens: z.int().describe("On `ask()`, rescues, learning and checks."),
  savedTokens: z
    .int()
    .nullable()
    .describe(
      "What the agent would have used, less `spentTokens`. It can be below 0. Null with no run to compare with.",
    ),
  savedUsd: z.number().nullable().describe("The same in dollars. Null also for want of prices."),
});

const savingsSchema = named(
  "ScriptSavings",
  savingSchema.extend({
    uncomparedTasks: z.int().describe("Tasks with no run by their agent, which count only towards `runs`."),
    unpricedTasks: z.int().describe("Further tasks that `savedUsd` leaves out."),
    items: z
      .array(savingSchema.extend({ id: z.string(), name: z.string().nullable() }))
      .describe("The tasks that saved most."),
    count: z.int().describe("How many tasks there are in all."),
  }),
);
export type Savings = z.infer<typeof savingsSchema>;

export const reportSchema = z.object({
  from: plainDate,
  to: plainDate,
  timezone: z.string(),
  total: totalsSchema,
  days: z.array(totalsSchema.extend({ date: plainDate })),
  tasks: breakdownSchema,
  agents: breakdownSchema,
  members: breakdownSchema,
  savings: savingsSchema,
  asOf,
});
export type Report = z.infer<typeof reportSchema>;

export const budgetStatusSchema = named(
  "BudgetStanding",
  z.object({
    budget: budgetViewSchema.nullable(),
    used: z
      .object({ tokens: z.number(), usd: z.number() })
      .describe("In the budget's period, or this month if there is none. Each unreported call counts by an estimate."),
    resetsAt: instant,
    timezone: z.string(),
  }),
);
export type BudgetStatus = z.infer<typeof budgetStatusSchema>;
