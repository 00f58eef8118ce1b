import { idempotentMutation, mutation, query } from "@/access/procedure";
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
  current: query(byIdSchema, getPlan),
  earlier: query(listPlansSchema, listEarlierPlans),
  approve: mutation(approvePlanSchema, approvePlan),
  abandon: mutation(abandonPlanSchema, abandonPlan),
  edit: mutation(editPlanSchema, editPlan),
  recover: idempotentMutation(recoverPlanSchema, recoverPlan),
  ofRun: query(byIdSchema, getRunPlan),
  resume: idempotentMutation(byIdSchema, resumeRun),
  saved: query(byIdSchema, getSavedPlan),
  save: mutation(savePlanSchema, savePlan),
  removeSaved: mutation(byIdSchema, removeSavedPlan),
});
