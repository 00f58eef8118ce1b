import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import { lockWorkspace } from "@/access/workspace-lock";
import type { Model } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import type { ById, Page, PageRequest } from "@/lib/schemas";
import { type Database, db, type Transaction, transaction } from "@/server/database/client";
import { asUuid, newestFirst } from "@/server/database/queries";
import { viewFields } from "@/server/database/view-fields";
import { checkName } from "@/server/limits";
import { seal } from "@/server/sealing";
import { baseUrlOf, PRESETS, presetOf } from "../presets";
import { type Connection, type ModelView, modelViewSchema, type NewModel, type UpdateModel } from "../schema";
import { instanceModel } from "./instance-model";

export type ModelFields = Omit<Model, "id" | "createdAt">;

export async function loadModel(tx: Database, actor: Actor, id: string, field?: string): Promise<Model> {
  const model = await tx.model.findFirst({ where: { workspaceId: actor.workspaceId, id: asUuid(id) } });
  if (!model) throw new AppError("not_found", "agents.errors.modelNotFound", { field });
  return model;
}

export async function listModels(actor: Actor, input: PageRequest): Promise<Page<ModelView>> {
  authorize(actor, "agents:manage");
  const { items, nextCursor } = await newestFirst("createdAt", input, (page) =>
    db().model.findMany({ ...page, where: { ...page.where, workspaceId: actor.workspaceId } }),
  );
  return { items: items.map(toModelView), nextCursor };
}

/** For any member, since a task can choose among them. */
export async function listModelNames({ workspaceId }: Actor): Promise<Page<{ id: string; name: string }>> {
  const select = { id: true, name: true };
  return {
    items: await db().model.findMany({ where: { workspaceId }, select, orderBy: { name: "asc" } }),
    nextCursor: null,
  };
}

/** Agents that have no model at all take this one. */
export function createModel(actor: Actor, input: NewModel): Promise<ModelView> {
  return transaction(async (tx) => {
    authorize(actor, "agents:manage");
    const { workspaceId } = actor;
    await lockWorkspace(tx, workspaceId);
    const data = modelFields(actor, input);
    await checkNameIsFree(tx, data);
    const model = await tx.model.create({ data });
    if (!instanceModel()) {
      const where = { workspaceId, modelId: null, fallbackModelId: null };
      await tx.agent.updateMany({ where, data: { modelId: model.id } });
    }
    await recordAudit(tx, actor, "model.created", [model]);
    return toModelView(model);
  });
}

export function updateModel(actor: Actor, { id, ...changes }: UpdateModel): Promise<ModelView> {
  return transaction(async (tx) => {
    await lockWorkspace(tx, actor.workspaceId);
    const stored = await loadModel(tx, actor, id);
    authorize(actor, "agents:manage");
    const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
    const data = modelFields(actor, { ...stored, ...given }, stored);
    if (data.name !== stored.name) await checkNameIsFree(tx, data);
    const model = await tx.model.update({ where: { id: stored.id }, data });
    await recordAudit(tx, actor, "model.edited", [model]);
    return toModelView(model);
  });
}

/** Agents that used it are left with the instance's model, or else their fallback, and tasks with their agent's. */
export function deleteModel(actor: Actor, { id }: ById): Promise<ModelView> {
  return transaction(async (tx) => {
    await lockWorkspace(tx, actor.workspaceId);
    const model = await loadModel(tx, actor, id);
    authorize(actor, "agents:manage");
    await tx.model.delete({ where: { id: model.id } });
    await recordAudit(tx, actor, "model.deleted", [model]);
    return toModelView(model);
  });
}

/** Checks the settings and fills in what they leave out. `stored` is the model that they replace. */
export function modelFields({ workspaceId }: Actor, input: NewModel, stored?: Model): ModelFields {
  const { provider, modelName, name = modelName, baseUrl = null, inputPrice = null, outputPrice = null } = input;
  checkName("modelName", modelName);
  checkName("name", name);
  if (provider === "compatible" && !baseUrl)
    throw new AppError("invalid", "errors.input.required", { field: "baseUrl" });
  const sealedApiKey = sealedKey(workspaceId, { ...input, baseUrl }, stored);
  if (!sealedApiKey && !baseUrl) throw new AppError("invalid", "errors.input.required", { field: "apiKey" });
  if ((inputPrice === null) !== (outputPrice === null))
    throw new AppError("invalid", "agents.errors.bothPrices", {
      field: inputPrice === null ? "inputPrice" : "outputPrice",
    });
  const { cachedInputPrice = null } = input;
  if (cachedInputPrice !== null && (inputPrice === null || cachedInputPrice > inputPrice))
    throw new AppError("invalid", "agents.errors.cachedPrice", { field: "cachedInputPrice" });
  const preset = PRESETS[presetOf({ provider, baseUrl })];
  const { contextTokens = preset.contextTokens, maxCalls = preset.maxCalls } = input;
  return {
    workspaceId,
    name,
    provider,
    modelName,
    baseUrl,
    sealedApiKey,
    contextTokens,
    inputPrice,
    outputPrice,
    cachedInputPrice,
    maxCalls,
  };
}

function sealedKey(
  workspaceId: string,
  { apiKey, provider, baseUrl = null }: Connection,
  stored?: Model,
): string | null {
  if (apiKey) return seal(apiKey, workspaceId);
  if (apiKey === null || !stored?.sealedApiKey) return null;
  // Otherwise an admin could read a key that another entered, by sending it to a server of their own.
  if (baseUrlOf({ provider, baseUrl }) !== baseUrlOf(stored))
    throw new AppError("invalid", "agents.errors.keyAgain", { field: "apiKey" });
  return stored.sealedApiKey;
}

async function checkNameIsFree(tx: Transaction, { workspaceId, name }: ModelFields): Promise<void> {
  if (await tx.model.count({ where: { workspaceId, name } }))
    throw new AppError("conflict", "agents.errors.nameTaken", { field: "name" });
}

function toModelView(model: Model): ModelView {
  return { ...viewFields(modelViewSchema, model), hasKey: model.sealedApiKey !== null };
}
