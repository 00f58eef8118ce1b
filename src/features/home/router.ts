import { idempotentMutation, mutation, query } from "@/access/procedure";
import { router } from "@/server/trpc";
import { overviewRequestSchema, setSummarySchema } from "./schema";
import { getStanding } from "./server/overview";
import { findSpend } from "./server/spend";
import { getSummary, sendSummaryNow, setSummary } from "./server/summary-settings";

export const homeRouter = router({
  overview: query(overviewRequestSchema, getStanding),
  spend: query(overviewRequestSchema, findSpend),
  summary: query(getSummary),
  setSummary: mutation(setSummarySchema, setSummary),
  sendSummary: idempotentMutation(sendSummaryNow),
});
