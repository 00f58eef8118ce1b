import { z } from "zod";
import { scheduleInputSchema } from "@/features/schedules/schema";
import { idSchema, pageSchema, textSchema } from "@/lib/schemas";
import type { Amount } from "./amount";
import { type Budget, budgetSchema } from "./budget";

const date = textSchema.max(100).optional();

export const reportSchema = z.object({
  from: date,
  to: date,
  sort: z.enum(["tokens", "usd"]).default("tokens"),
  limit: pageSchema.shape.limit,
});
export type ReportRequest = z.infer<typeof reportSchema>;

export const setBudgetSchema = z.strictObject({ budget: budgetSchema.nullable() });
export type SetBudget = z.infer<typeof setBudgetSchema>;

export const forecastSchema = z.strictObject({
  schedule: scheduleInputSchema,
  taskId: idSchema.optional(),
  testRunId: idSchema.optional(),
});
export type ForecastRequest = z.infer<typeof forecastSchema>;

/** A figure is null if it is known for none of the calls, and leaves out the calls for which it is unknown. */
export type Totals = {
  calls: number;
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
  /** Calls whose tokens are unknown. */
  unmeteredCalls: number;
  /** Calls whose cost is unknown. */
  unpricedCalls: number;
};

/** `id` is null for the calls of no task: chat and test runs. `name` is null for something that is gone. */
export type Share = Totals & { id: string | null; name: string | null };

/** The largest shares, and how many there are in all. */
export type Breakdown = { items: Share[]; count: number };

export type Report = {
  from: string;
  to: string;
  timezone: string;
  total: Totals;
  days: (Totals & { date: string })[];
  tasks: Breakdown;
  agents: Breakdown;
  members: Breakdown;
};

export type BudgetStanding = {
  budget: Budget | null;
  /** In the budget's period, or this month if there is none. It includes an estimate for each unreported call. */
  used: Amount;
  resetsAt: string;
  timezone: string;
};

export type Forecast = {
  runsPerMonth: number;
  /** How many runs are left, if the schedule ends within a year. */
  runsInAll: number | null;
  tokensPerRun: number | null;
  costUsdPerRun: number | null;
  basis: "history" | "testRun" | null;
};
