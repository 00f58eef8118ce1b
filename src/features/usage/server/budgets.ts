import type { Actor } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { db } from "@/server/database/client";
import type { Budget } from "../budget";
import type { BudgetStatus } from "../schema";
import { type Account, accountAt, balanceOf, zoneOf } from "./accounts";

export async function budgetStatusOf(
  { workspaceId }: Actor,
  scope: Account["scope"],
  subject: { id: string; budget: unknown },
  now: Date,
): Promise<BudgetStatus> {
  const budget = subject.budget as Budget | null;
  const zone = await zoneOf(db(), workspaceId);
  const account = accountAt(
    { scope, workspaceId, subjectId: subject.id, zone, budget: budget ?? { period: "month" } },
    now,
  );
  const { spent } = await balanceOf(db(), account, now);
  return { budget, used: spent, resetsAt: account.resetsAt.toISOString(), timezone: zone };
}

export async function getWorkspaceBudget(caller: Caller): Promise<BudgetStatus> {
  return budgetStatusOf(
    caller,
    "workspace",
    await db().workspace.findUniqueOrThrow({ where: { id: caller.workspaceId } }),
    caller.clock(),
  );
}
