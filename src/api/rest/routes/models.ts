import {
  modelStatusSchema,
  modelViewSchema,
  newModelSchema,
  testModelSchema,
  updateModelSchema,
} from "@/features/agents/schema";
import { getModelStatus } from "@/features/agents/server/agent-models";
import { createModel, deleteModel, listModelNames, listModels, updateModel } from "@/features/agents/server/models";
import { testModel } from "@/features/agents/server/test-model";
import { byIdSchema, idAndName, pageOf, pageSchema, testResultSchema } from "@/lib/schemas";
import { idempotentRoute } from "../idempotent-route";
import { type Route, route } from "../route";

export const modelRoutes: Route[] = [
  route("GET", "/models", {
    name: "listModels",
    summary: "List the workspace's models",
    input: pageSchema,
    output: pageOf(modelViewSchema),
    service: listModels,
  }),
  idempotentRoute("/models", {
    name: "createModel",
    summary: "Add a model",
    input: newModelSchema,
    output: modelViewSchema,
    status: 201,
    service: createModel,
  }),
  route("GET", "/models/names", {
    name: "listModelNames",
    summary: "List the models that a task can choose",
    output: pageOf(idAndName),
    service: listModelNames,
  }),
  route("GET", "/models/status", {
    name: "getModelStatus",
    summary: "See whether the default agent has a model",
    output: modelStatusSchema,
    service: getModelStatus,
  }),
  route("POST", "/models/test", {
    name: "testModel",
    summary: "Try a connection to a model",
    description: "With `id`, that model's stored key is used unless another is given.",
    input: testModelSchema,
    output: testResultSchema,
    service: testModel,
  }),
  route("PATCH", "/models/{id}", {
    name: "updateModel",
    summary: "Change a model",
    description: "A blank `apiKey` keeps the stored one, and null removes it.",
    input: updateModelSchema,
    output: modelViewSchema,
    service: updateModel,
  }),
  route("DELETE", "/models/{id}", {
    name: "deleteModel",
    summary: "Delete a model",
    input: byIdSchema,
    output: modelViewSchema,
    service: deleteModel,
  }),
];
