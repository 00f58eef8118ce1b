import type { Actor } from "@/access/actor";
import type { BudgetStanding } from "@/features/usage/schema";
import { standingOf } from "@/features/usage/server/budgets";
import type { ById } from "@/lib/schemas";
import { db } from "@/server/database/client";
import { loadTask } from "./load";

export async function getTaskBudget(actor: Actor, { id }: ById, now = new Date()): Promise<BudgetStanding> {
  return standingOf(actor, "task", await loadTask(db(), actor, id), now);
}
