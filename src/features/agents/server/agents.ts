import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { DEFAULT_AGENT } from "@/access/create-workspace";
import { lockWorkspace } from "@/access/workspace-lock";
import { Prisma } from "@/generated/prisma/client";
import { reassignAgent } from "@/ledger/amend";
import { cancelOpenRuns } from "@/ledger/cancel";
import { withQueue } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import type { ById, Page, PageRequest } from "@/lib/schemas";
import { updateInSlices } from "@/server/database/bulk";
import { type Database, db, type Transaction, transaction } from "@/server/database/client";
import { asUuid, newestFirst } from "@/server/database/queries";
import { viewFields } from "@/server/database/view-fields";
import { checkName, checkPrompt } from "@/server/limits";
import { planSettingsOf } from "../plan-settings";
import {
  type AgentUse,
  type AgentView,
  agentViewSchema,
  type NewAgent,
  type PlanChanges,
  type PlanSettings,
  type UpdateAgent,
} from "../schema";
import { instanceModel } from "./instance-model";
import { loadModel } from "./models";

const WITH_MODELS = { model: { select: { name: true } }, fallbackModel: { select: { name: true } } } as const;
type LoadedAgent = Prisma.AgentGetPayload<{ include: typeof WITH_MODELS }>;

function named({ workspaceId }: Actor, id: string): Prisma.AgentWhereInput {
  return { workspaceId, ...(id === DEFAULT_AGENT ? { name: id } : { id: asUuid(id) }) };
}

/** Takes an agent's id, or `default`. */
export async function resolveAgentId(tx: Database, actor: Actor, id = DEFAULT_AGENT): Promise<string> {
  const agent = await tx.agent.findFirst({ where: named(actor, id), select: { id: true } });
  if (!agent) throw new AppError("not_found", "agents.errors.notFound", { field: "agentId" });
  return agent.id;
}

async function loadAgent(tx: Database, actor: Actor, id: string): Promise<LoadedAgent> {
  const agent = await tx.agent.findFirst({ where: named(actor, id), include: WITH_MODELS });
  if (!agent) throw new AppError("not_found", "agents.errors.notFound");
  return agent;
}

export async function getAgent(actor: Actor, { id }: ById): Promise<AgentView> {
  return toAgentView(await loadAgent(db(), actor, id));
}

export async function listAgents({ workspaceId }: Actor, input: PageRequest): Promise<Page<AgentView>> {
  const { items, nextCursor } = await newestFirst("createdAt", input, (page) =>
    db().agent.findMany({ ...page, where: { ...page.where, workspaceId }, include: WITH_MODELS }),
  );
  return { items: items.map(toAgentView), nextCursor };
}

export function createAgent(actor: Actor, { plan, ...input }: NewAgent): Promise<AgentView> {
  return transaction(async (tx) => {
    authorize(actor, "agents:manage");
    await lockWorkspace(tx, actor.workspaceId);
    const { modelId, hasSkills } = await loadAgent(tx, actor, DEFAULT_AGENT);
    const fields = { ...input, hasSkills, modelId: input.modelId === undefined ? modelId : input.modelId };
    await checkAgent(tx, actor, fields);
    const agent = await tx.agent.create({
      data: { ...fields, workspaceId: actor.workspaceId, planSettings: plan && mergePlanSettings(null, plan) },
      include: WITH_MODELS,
    });
    await recordAudit(tx, actor, "agent.created", [agent]);
    return toAgentView(agent);
  });
}

export function updateAgent(actor: Actor, { id, plan, ...changes }: UpdateAgent): Promise<AgentView> {
  return transaction(async (tx) => {
    await lockWorkspace(tx, actor.workspaceId);
    const before = await loadAgent(tx, actor, id);
    authorize(actor, "agents:manage");
    const { name = before.name, modelId = before.modelId, fallbackModelId = before.fallbackModelId } = changes;
    if (before.name === DEFAULT_AGENT && name !== DEFAULT_AGENT)
      throw new AppError("invalid", "agents.errors.defaultStays", { field: "name" });
    await checkAgent(tx, actor, { ...changes, name, modelId, fallbackModelId }, before.id);
    const data = { ...changes, planSettings: plan && mergePlanSettings(before.planSettings, plan) };
    const agent = await tx.agent.update({ where: { id: before.id }, data, include: WITH_MODELS });
    await recordAudit(tx, actor, "agent.edited", [agent]);
    return toAgentView(agent);
  });
}

/** What deleting the agent would move. */
export async function countAgentUse(actor: Actor, { id }: ById): Promise<AgentUse> {
  const { id: agentId, workspaceId } = await loadAgent(db(), actor, id);
  authorize(actor, "agents:manage");
  return {
    conversations: await db().conversation.count({ where: { agentId } }),
    tasks: await db().task.count({ where: { workspaceId, agentId, isHeartbeat: false, status: { not: "deleted" } } }),
  };
}

/** Its conversations, tasks and open runs go to the default agent. */
export async function deleteAgent(caller: Caller, { id }: ById): Promise<AgentView> {
  await handOverInSlices(caller, await loadToDelete(db(), caller, id));
  // Under the queue's lock, so that no run starts, and no task is saved, with an agent that is about to go.
  return withQueue(async (tx) => {
    await lockWorkspace(tx, caller.workspaceId);
    const agent = await loadToDelete(tx, caller, id);
    await tx.$executeRaw`SELECT FROM agents WHERE id = ${agent.id}::uuid FOR UPDATE`;
    const where = { workspaceId: agent.workspaceId, agentId: agent.id };
    const data = { agentId: await resolveAgentId(tx, caller) };
    // Its heartbeat goes with it, since the default agent has its own.
    await tx.task.updateMany({ where: { ...where, isHeartbeat: true }, data: { status: "deleted", nextRunAt: null } });
    await cancelOpenRuns(
      tx,
      { status: "claimed", task: { ...where, isHeartbeat: true } },
      { code: "taskDeleted" },
      caller.clock(),
    );
    await tx.conversation.updateMany({ where, data });
    await tx.task.updateMany({ where, data: { ...data, version: { increment: 1 } } });
    await reassignAgent(tx, where, data.agentId);
    await tx.agent.delete({ where: { id: agent.id } });
    await recordAudit(tx, caller, "agent.deleted", [agent]);
    return toAgentView(agent);
  });
}

async function loadToDelete(tx: Database, actor: Actor, id: string): ReturnType<typeof loadAgent> {
  const agent = await loadAgent(tx, actor, id);
  authorize(actor, "agents:manage");
  if (agent.name === DEFAULT_AGENT) throw new AppError("invalid", "agents.errors.defaultStays");
  return agent;
}

/** Each run may have left a conversation, so these go first. If the server stops part-way, deleting again finishes. */
async function handOverInSlices(actor: Actor, { id }: ById): Promise<void> {
  const heirId = await resolveAgentId(db(), actor);
  await updateInSlices("conversations", Prisma.sql`agent_id = ${heirId}::uuid`, Prisma.sql`agent_id = ${id}::uuid`);
}

async function checkAgent(tx: Transaction, actor: Actor, agent: NewAgent, ownId?: string): Promise<void> {
  checkName("name", agent.name);
  checkPrompt("instructions", agent.instructions);
  const namesake = await tx.agent.findFirst({ where: { workspaceId: actor.workspaceId, name: agent.name } });
  if (namesake && namesake.id !== ownId) throw new AppError("conflict", "agents.errors.nameTaken", { field: "name" });
  for (const field of ["modelId", "fallbackModelId"] as const) {
    const id = agent[field];
    if (typeof id === "string") await loadModel(tx, actor, id, field);
  }
  if (agent.modelId && agent.modelId === agent.fallbackModelId)
    throw new AppError("invalid", "agents.errors.sameFallback", { field: "fallbackModelId" });
}

function mergePlanSettings(stored: unknown, { hints, ...changes }: PlanChanges): Partial<PlanSettings> {
  const before = stored as Partial<PlanSettings> | null;
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  const overrides = Object.entries({ ...before?.hints, ...hints }).filter(([, text]) => text);
  return { ...before, ...Object.fromEntries(given), hints: Object.fromEntries(overrides) };
}

function toAgentView(agent: LoadedAgent): AgentView {
  return {
    ...viewFields(agentViewSchema, agent),
    isDefault: agent.name === DEFAULT_AGENT,
    modelName: (agent.model ?? instanceModel())?.name ?? null,
    fallbackModelName: agent.fallbackModel?.name ?? null,
    plan: planSettingsOf(agent),
  };
}
