import { creatingProcedure, workspaceProcedure } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import {
  abandonPlanSchema,
  approvePlanSchema,
  editPlanSchema,
  listPlansSchema,
  recoverPlanSchema,
  savePlanSchema,
} from "./schema";
import { abandonPlan, approvePlan } from "./server/decide";
import { editPlan, recoverPlan } from "./server/edit";
import { getPlan, listEarlierPlans } from "./server/read";
import { getRunPlan, resumeRun } from "./server/run-plans";
import { getSavedPlan, removeSavedPlan, savePlan } from "./server/saved-plans";

export const plansRouter = router({
  current: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getPlan(ctx.actor, input)),
  earlier: workspaceProcedure.input(listPlansSchema).query(({ ctx, input }) => listEarlierPlans(ctx.actor, input)),
  approve: workspaceProcedure.input(approvePlanSchema).mutation(({ ctx, input }) => approvePlan(ctx.actor, input)),
  abandon: workspaceProcedure.input(abandonPlanSchema).mutation(({ ctx, input }) => abandonPlan(ctx.actor, input)),
  edit: workspaceProcedure.input(editPlanSchema).mutation(({ ctx, input }) => editPlan(ctx.actor, input)),
  recover: creatingProcedure.input(recoverPlanSchema).mutation(({ ctx, input }) => recoverPlan(ctx.actor, input)),
  ofRun: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getRunPlan(ctx.actor, input)),
  resume: creatingProcedure.input(byIdSchema).mutation(({ ctx, input }) => resumeRun(ctx.actor, input)),
  saved: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getSavedPlan(ctx.actor, input)),
  save: workspaceProcedure.input(savePlanSchema).mutation(({ ctx, input }) => savePlan(ctx.actor, input)),
  removeSaved: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => removeSavedPlan(ctx.actor, input)),
});
