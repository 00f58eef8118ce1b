import { idempotentMutation, mutation, query } from "@/access/procedure";
import { byIdSchema, pageSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import { newAgentSchema, newModelSchema, testModelSchema, updateAgentSchema, updateModelSchema } from "./schema";
import { getModelStatus } from "./server/agent-models";
import { countAgentUse, createAgent, deleteAgent, getAgent, listAgents, updateAgent } from "./server/agents";
import { createModel, deleteModel, listModelNames, listModels, updateModel } from "./server/models";
import { testModel } from "./server/test-model";

export const agentsRouter = router({
  list: query(pageSchema, listAgents),
  get: query(byIdSchema, getAgent),
  use: query(byIdSchema, countAgentUse),
  create: idempotentMutation(newAgentSchema, createAgent),
  update: mutation(updateAgentSchema, updateAgent),
  delete: mutation(byIdSchema, deleteAgent),
  models: router({
    status: query(getModelStatus),
    test: mutation(testModelSchema, testModel),
    list: query(pageSchema, listModels),
    names: query(listModelNames),
    create: idempotentMutation(newModelSchema, createModel),
    update: mutation(updateModelSchema, updateModel),
    delete: mutation(byIdSchema, deleteModel),
  }),
});
