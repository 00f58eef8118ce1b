import { planSettingsOf } from "@/features/agents/plan-settings";
import type { PlanSettings } from "@/features/agents/schema";
import { AppError } from "@/lib/errors";
import type { Database, Transaction } from "@/server/database/client";
import type { PlanRun } from "../gate";
import { isOpen, type Plan } from "../plan";
import type { CurrentPlan } from "../schema";
import { planStore } from "./parts";
import type { PlanQuery } from "./store";

/** The newest that matches, current or archived. */
export async function findPlan(tx: Database, query: Omit<PlanQuery, "limit">): Promise<Plan | null> {
  return (await planStore.find(tx, { ...query, limit: 1 }))[0] ?? null;
}

export async function loadPlan(tx: Transaction, conversationId: string, id: string): Promise<Plan> {
  const plan = await findPlan(tx, { conversationId, id });
  if (!plan) throw new AppError("not_found", "plans.errors.notFound", { field: "planId" });
  return plan;
}

export async function findCurrentPlan(tx: Transaction, conversationId: string): Promise<Plan | null> {
  const latest = await findPlan(tx, { conversationId });
  return latest && isOpen(latest) ? latest : null;
}

/** The open run that holds the plan. */
export async function holderOf(tx: Database, plan: Plan | null): Promise<CurrentPlan["run"]> {
  if (!plan?.runId || !isOpen(plan)) return null;
  return tx.run.findFirst({ where: { id: plan.runId, finishedAt: null }, select: { id: true, taskId: true } });
}

export async function findPlanRun(tx: Database, plan: Plan | null): Promise<PlanRun | null> {
  if (!plan?.runId || !isOpen(plan)) return null;
  const select = { taskId: true, status: true, finishedAt: true };
  const run = await tx.run.findUnique({ where: { id: plan.runId }, select });
  return run && { hasTask: run.taskId !== null, holds: run.finishedAt === null, isWaiting: run.status === "waiting" };
}

export async function settingsFor(tx: Database, { agentId }: { agentId: string }): Promise<PlanSettings> {
  return planSettingsOf(await tx.agent.findUniqueOrThrow({ where: { id: agentId }, select: { planSettings: true } }));
}

export async function checkPlansOn(tx: Transaction, user: { agentId: string }): Promise<PlanSettings> {
  const settings = await settingsFor(tx, user);
  if (!settings.enabled) throw new AppError("conflict", "plans.off");
  return settings;
}
