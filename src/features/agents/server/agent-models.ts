import type { Actor } from "@/access/actor";
import { can } from "@/access/roles";
import type { ModelConfig } from "@/agent/model";
import type { Agent } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import { describeError } from "@/server/describe-error";
import { unseal } from "@/server/sealing";
import { baseUrlOf } from "../presets";
import type { ModelStatus } from "../schema";
import { getAgent } from "./agents";
import { instanceModel } from "./instance-model";
import type { ModelFields } from "./models";

type AgentModels = { primary: ModelConfig | null; fallback: ModelConfig | null };

/** An agent with neither a model of its own nor the instance's runs on its fallback. */
export async function modelsOf({
  modelId,
  fallbackModelId,
}: Pick<Agent, "modelId" | "fallbackModelId">): Promise<AgentModels> {
  const [own, fallback] = await Promise.all([storedModel(modelId), storedModel(fallbackModelId)]);
  const primary = own ?? instanceModel();
  return primary ? { primary, fallback } : { primary: fallback, fallback: null };
}

export async function getModelStatus(actor: Actor): Promise<ModelStatus> {
  const { modelName, fallbackModelName } = await getAgent(actor, { id: "default" });
  return {
    modelSet: (modelName ?? fallbackModelName) !== null,
    instanceModelName: instanceModel()?.name ?? null,
    mayManage: can(actor, "agents:manage"),
  };
}

async function storedModel(id: string | null): Promise<ModelConfig | null> {
  const model = id && (await db().model.findUnique({ where: { id } }));
  return model ? toModelConfig(model, id) : null;
}

export function toModelConfig(model: ModelFields, id: string | null): ModelConfig {
  const { provider, modelName: name, contextTokens, maxCalls, inputPrice: input, outputPrice: output } = model;
  const usdPerMillionTokens = input === null || output === null ? null : { input, output };
  return {
    id,
    provider,
    name,
    baseUrl: baseUrlOf(model),
    contextTokens,
    maxCalls,
    usdPerMillionTokens,
    isGuarded: true,
    ...keyOf(model),
  };
}

function keyOf({ sealedApiKey, workspaceId }: ModelFields): Pick<ModelConfig, "apiKey" | "keyFault"> {
  try {
    return { apiKey: sealedApiKey ? unseal(sealedApiKey, workspaceId) : undefined };
  } catch (error) {
    return { keyFault: describeError(error, "en").message };
  }
}
