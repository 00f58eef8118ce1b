import { query } from "@/access/procedure";
import { router } from "@/server/trpc";
import { reportRequestSchema } from "./schema";
import { getWorkspaceBudget } from "./server/budgets";
import { getReport } from "./server/report";

export const usageRouter = router({
  report: query(reportRequestSchema, getReport),
  budget: query(getWorkspaceBudget),
});
