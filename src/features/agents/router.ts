import { creatingProcedure, workspaceProcedure } from "@/access/procedure";
import { byIdSchema, pageSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { newAgentSchema, newModelSchema, testModelSchema, updateAgentSchema, updateModelSchema } from "./schema";
import { getModelStatus } from "./server/agent-models";
import { countAgentUse, createAgent, deleteAgent, getAgent, listAgents, updateAgent } from "./server/agents";
import { createModel, deleteModel, listModels, updateModel } from "./server/models";
import { testModel } from "./server/test-model";

export const agentsRouter = router({
  list: workspaceProcedure.input(pageSchema).query(({ ctx, input }) => listAgents(ctx.actor, input)),
  get: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getAgent(ctx.actor, input)),
  use: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => countAgentUse(ctx.actor, input)),
  create: creatingProcedure.input(newAgentSchema).mutation(({ ctx, input }) => createAgent(ctx.actor, input)),
  update: workspaceProcedure.input(updateAgentSchema).mutation(({ ctx, input }) => updateAgent(ctx.actor, input)),
  delete: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => deleteAgent(ctx.actor, input)),
  models: router({
    status: workspaceProcedure.query(({ ctx }) => getModelStatus(ctx.actor)),
    test: workspaceProcedure.input(testModelSchema).mutation(({ ctx, input }) => testModel(ctx.actor, input)),
    list: workspaceProcedure.input(pageSchema).query(({ ctx, input }) => listModels(ctx.actor, input)),
    create: creatingProcedure.input(newModelSchema).mutation(({ ctx, input }) => createModel(ctx.actor, input)),
    update: workspaceProcedure.input(updateModelSchema).mutation(({ ctx, input }) => updateModel(ctx.actor, input)),
    delete: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => deleteModel(ctx.actor, input)),
  }),
});
