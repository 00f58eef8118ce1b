import { alertAdmins, raiseAlerts } from "@/features/alerts/server/raise";
import { db, transaction } from "@/server/database/client";
import type { Amount } from "../amount";
import { isNearlySpent } from "../rules";
import { type Account, capsOf, describeCap } from "./accounts";

/** Warns once for each budget and period. `wanted` is the room that the next calls are likely to need. */
export async function warnIfNearlySpent(account: Account, wanted: Amount, now: Date): Promise<void> {
  const cap = (await capsOf(db(), account, now)).find((cap) => isNearlySpent(cap, wanted));
  if (!cap) return;
  const { scope, workspaceId, subjectId, first, budget } = account;
  const key = [first, budget.period, budget.tokens, budget.usd].join(" ");
  await transaction(async (tx) => {
    const { count } = await tx.budgetWarning.createMany({
      data: { workspaceId, subjectId, key },
      skipDuplicates: true,
    });
    if (count === 0) return;
    const reason = { code: "budgetNearlySpent", values: describeCap(cap) } as const;
    // It goes to those who can raise the budget.
    if (scope !== "task") return alertAdmins(tx, { workspaceId, reason }, now);
    const task = await tx.task.findUnique({ where: { id: subjectId }, select: { ownerId: true } });
    if (task) await raiseAlerts(tx, [{ workspaceId, userId: task.ownerId, reason, taskId: subjectId }], now);
  });
}
