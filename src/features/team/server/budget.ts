import { authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { checkWorkspaceBudget } from "@/features/tasks/server/runnable";
import type { BudgetStatus, SetBudget } from "@/features/usage/schema";
import { budgetStatusOf } from "@/features/usage/server/budgets";
import { Prisma } from "@/generated/prisma/client";
import { transaction } from "@/server/database/client";

export async function setWorkspaceBudget(caller: Caller, { budget }: SetBudget): Promise<BudgetStatus> {
  authorize(caller, "workspace:configure");
  if (budget) await checkWorkspaceBudget(caller, budget);
  const workspace = await transaction(async (tx) => {
    const changed = await tx.workspace.update({
      where: { id: caller.workspaceId },
      data: { budget: budget ?? Prisma.DbNull },
    });
    await recordAudit(tx, caller, "workspace.budgetChanged", [changed]);
    return changed;
  });
  return budgetStatusOf(caller, "workspace", workspace, caller.clock());
}
