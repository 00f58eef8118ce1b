import { workspaceProcedure } from "@/access/procedure";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { listRunsSchema, previewRetentionSchema, retentionSchema, runFilterSchema, stepSchema } from "./schema";
import { countOutcomes } from "./server/outcomes";
import { getRetention, previewRetention, setRetention } from "./server/retention";
import { cancelRun, getRun, listRuns } from "./server/runs";
import { getStep } from "./server/steps";

export const runsRouter = router({
  list: workspaceProcedure.input(listRunsSchema).query(({ ctx, input }) => listRuns(ctx.actor, input)),
  outcomes: workspaceProcedure.input(runFilterSchema).query(({ ctx, input }) => countOutcomes(ctx.actor, input)),
  get: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getRun(ctx.actor, input)),
  step: workspaceProcedure.input(stepSchema).query(({ ctx, input }) => getStep(ctx.actor, input)),
  cancel: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => cancelRun(ctx.actor, input)),
  retention: workspaceProcedure.query(({ ctx }) => getRetention(ctx.actor)),
  setRetention: workspaceProcedure.input(retentionSchema).mutation(({ ctx, input }) => setRetention(ctx.actor, input)),
  previewRetention: workspaceProcedure
    .input(previewRetentionSchema)
    .query(({ ctx, input }) => previewRetention(ctx.actor, input)),
});
