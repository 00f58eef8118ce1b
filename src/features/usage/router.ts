import { query } from "@/access/procedure";
import { router } from "@/server/trpc";
import { reportSchema } from "./schema";
import { getWorkspaceBudget } from "./server/budgets";
import { getReport } from "./server/report";

export const usageRouter = router({
  report: query(reportSchema, getReport),
  budget: query(getWorkspaceBudget),
});
