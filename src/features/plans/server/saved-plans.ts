import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { loadConversation } from "@/access/conversations";
import { loadTask } from "@/access/tasks";
import { grantTools } from "@/features/approvals/server/grants";
import type { Task } from "@/generated/prisma/client";
import { withQueue } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import { carried } from "@/lib/private-data";
import type { ById } from "@/lib/schemas";
import { type Database, db } from "@/server/database/client";
import { outlineOf } from "../plan";
import type { NoTaskPlan, Outline, SavedPlanView, SavePlan, TaskPlan } from "../schema";
import { checkPlansOn, loadPlan } from "./load";
import { privateDataOfPlans } from "./private-plans";

export async function getSavedPlan(actor: Actor, { id }: ById): Promise<TaskPlan> {
  return { plan: await viewOf(db(), actor, await loadTask(db(), actor, id)) };
}

/** Replaces any that the task has. Under the queue's lock, so that the task can't be taken over meanwhile. */
export function savePlan(caller: Caller, input: SavePlan): Promise<TaskPlan> {
  const now = caller.clock();
  return withQueue(async (tx) => {
    const task = await loadTask(tx, caller, input.id);
    authorize(caller, "task:edit", task);
    const conversation = await loadConversation(tx, caller, input.conversationId, "conversationId");
    const plan = await loadPlan(tx, conversation.id, input.planId);
    if (!plan.approved) throw new AppError("conflict", "plans.errors.notApproved", { field: "planId" });
    if (task.type === "text" || task.isHeartbeat) throw new AppError("invalid", "plans.errors.notAgentTask");
    const outline = outlineOf(plan);
    if (outline.subtasks.length === 0) throw new AppError("conflict", "plans.errors.allAbandoned", { field: "planId" });
    await checkPlansOn(tx, task);
    if (
      !input.grants.every(({ tool, scope }) => plan.writes.some((used) => used.tool === tool && used.scope === scope))
    )
      throw new AppError("invalid", "plans.errors.notUsed", { field: "grants" });

    const saved = { taskId: task.id, content: outline, createdAt: now };
    await tx.savedPlan.upsert({ where: { taskId: task.id }, create: saved, update: saved });
    const privateData = carried([...task.privateData, ...(await privateDataOfPlans(tx, conversation))]);
    await tx.task.update({ where: { id: task.id }, data: { privateData } });
    await recordAudit(tx, caller, "task.planSaved", [task]);
    await grantTools(tx, caller, task, input.grants);
    return { plan: await viewOf(tx, caller, task) };
  });
}

/** Its grants stay until they are revoked. */
export function removeSavedPlan(actor: Actor, { id }: ById): Promise<NoTaskPlan> {
  return withQueue(async (tx) => {
    const task = await loadTask(tx, actor, id);
    authorize(actor, "task:edit", task);
    const { count } = await tx.savedPlan.deleteMany({ where: { taskId: task.id } });
    if (count > 0) await recordAudit(tx, actor, "task.planRemoved", [task]);
    return { plan: null };
  });
}

export async function savedOutlineOf(tx: Database, taskId: string): Promise<Outline | null> {
  return ((await tx.savedPlan.findUnique({ where: { taskId } }))?.content as Outline | undefined) ?? null;
}

async function viewOf(tx: Database, actor: Actor, task: Task): Promise<SavedPlanView | null> {
  const saved = await tx.savedPlan.findUnique({ where: { taskId: task.id } });
  if (!saved) return null;
  const outline = saved.content as Outline;
  return {
    subtaskCount: outline.subtasks.length,
    savedAt: saved.createdAt.toISOString(),
    outline: task.ownerId === actor.userId ? outline : null,
  };
}
