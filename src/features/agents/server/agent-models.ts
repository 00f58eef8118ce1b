import type { Actor } from "@/access/actor";
import { can } from "@/access/roles";
import { CACHE_WRITE_FACTOR } from "@/agent/cache-marks";
import type { ModelConfig, Prices } from "@/agent/model";
import type { Agent } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import { describeError } from "@/server/describe-error";
import { unseal } from "@/server/sealing";
import { baseUrlOf } from "../presets";
import type { ModelStatus } from "../schema";
import { getAgent } from "./agents";
import { instanceModel } from "./instance-model";
import type { ModelFields } from "./models";

export type AgentModels = { primary: ModelConfig | null; fallback: ModelConfig | null };

/**
 * An agent with neither a model of its own nor the instance's runs on its fallback. A task's `chosenId` takes the place
 * of the agent's own model, for as long as it exists.
 */
export async function modelsOf(
  { workspaceId, modelId, fallbackModelId }: Pick<Agent, "workspaceId" | "modelId" | "fallbackModelId">,
  chosenId?: string | null,
): Promise<AgentModels> {
  const find = (id?: string | null): Promise<ModelConfig | null> => storedModel(workspaceId, id);
  const [chosen, own, fallback] = await Promise.all([find(chosenId), find(modelId), find(fallbackModelId)]);
  if (chosen) return { primary: chosen, fallback: fallback?.id === chosen.id ? null : fallback };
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

async function storedModel(workspaceId: string, id?: string | null): Promise<ModelConfig | null> {
  const model = id && (await db().model.findUnique({ where: { id, workspaceId } }));
  return model ? toModelConfig(model, model.id) : null;
}

export function toModelConfig(model: ModelFields, id: string | null): ModelConfig {
  const { provider, modelName: name, contextTokens, maxCalls } = model;
  return {
    id,
    provider,
    name,
    baseUrl: baseUrlOf(model),
    contextTokens,
    maxCalls,
    usdPerMillionTokens: pricesOf(model),
    isGuarded: true,
    ...keyOf(model),
  };
}

function pricesOf({ provider, inputPrice: input, outputPrice: output, cachedInputPrice }: ModelFields): Prices | null {
  if (input === null || output === null) return null;
  const cacheWrite = provider === "anthropic" ? input * CACHE_WRITE_FACTOR : undefined;
  return { input, output, cacheRead: cachedInputPrice ?? undefined, cacheWrite };
}

function keyOf({ sealedApiKey, workspaceId }: ModelFields): Pick<ModelConfig, "apiKey" | "keyFault"> {
  try {
    return { apiKey: sealedApiKey ? unseal(sealedApiKey, workspaceId) : undefined };
  } catch (error) {
    return { keyFault: describeError(error, "en").message };
  }
}
