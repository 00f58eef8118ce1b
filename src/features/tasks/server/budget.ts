import type { Caller } from "@/access/caller";
import { loadTask } from "@/access/tasks";
import type { BudgetStatus } from "@/features/usage/schema";
import { budgetStatusOf } from "@/features/usage/server/budgets";
import type { ById } from "@/lib/schemas";
import { db } from "@/server/database/client";

export async function getTaskBudget(caller: Caller, { id }: ById): Promise<BudgetStatus> {
  return budgetStatusOf(caller, "task", await loadTask(db(), caller, id), caller.clock());
}
