import { workspaceProcedure } from "@/access/procedure";
import { router } from "@/server/trpc";
import { reportSchema } from "./schema";
import { getWorkspaceBudget } from "./server/budgets";
import { getReport } from "./server/report";

export const usageRouter = router({
  report: workspaceProcedure.input(reportSchema).query(({ ctx, input }) => getReport(ctx.actor, input)),
  budget: workspaceProcedure.query(({ ctx }) => getWorkspaceBudget(ctx.actor)),
});
