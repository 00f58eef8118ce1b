import { z } from "zod";
import { scheduleInputSchema } from "@/features/schedules/schema";
import { idSchema } from "@/lib/schemas";

export const forecastRequestSchema = z.strictObject({
  schedule: scheduleInputSchema,
  taskId: idSchema.optional(),
  testRunId: idSchema.optional(),
});
export type ForecastRequest = z.infer<typeof forecastRequestSchema>;

export const forecastSchema = z.object({
  runsPerMonth: z.number(),
  runsInAll: z.int().nullable().describe("How many runs are left, if the schedule ends within a year."),
  tokensPerRun: z.number().nullable(),
  costUsdPerRun: z.number().nullable(),
  basis: z.enum(["history", "testRun"]).nullable(),
});
export type Forecast = z.infer<typeof forecastSchema>;
