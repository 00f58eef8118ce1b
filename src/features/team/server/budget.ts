import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import { checkWorkspaceBudget } from "@/features/tasks/server/runnable";
import type { BudgetStanding, SetBudget } from "@/features/usage/schema";
import { standingOf } from "@/features/usage/server/budgets";
import { Prisma } from "@/generated/prisma/client";
import { transaction } from "@/server/database/client";

export async function setWorkspaceBudget(
  actor: Actor,
  { budget }: SetBudget,
  now = new Date(),
): Promise<BudgetStanding> {
  authorize(actor, "workspace:configure");
  if (budget) await checkWorkspaceBudget(actor, budget);
  const workspace = await transaction(async (tx) => {
    const changed = await tx.workspace.update({
      where: { id: actor.workspaceId },
      data: { budget: budget ?? Prisma.DbNull },
    });
    await recordAudit(tx, actor, "workspace.budgetChanged", [changed]);
    return changed;
  });
  return standingOf(actor, "workspace", workspace, now);
}
