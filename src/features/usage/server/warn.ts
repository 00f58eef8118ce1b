import { rolesThatMay } from "@/access/roles";
import { raiseAlert } from "@/features/alerts/server/raise";
import { announceChange } from "@/server/changes";
import { db, type Transaction, transaction } from "@/server/database/client";
import { signals } from "@/server/signals";
import type { Amount } from "../amount";
import { isNearlySpent } from "../rules";
import { type Account, capsOf, describeCap } from "./accounts";

/** Warns once for each budget and period. `wanted` is the room that the next calls are likely to need. */
export async function warnIfNearlySpent(account: Account, wanted: Amount, now: Date): Promise<void> {
  const cap = (await capsOf(db(), account, now)).find((cap) => isNearlySpent(cap, wanted));
  if (!cap) return;
  const { scope, workspaceId, subjectId, first, budget } = account;
  const key = [first, budget.period, budget.tokens, budget.usd].join(" ");
  const isNew = await transaction(async (tx) => {
    const { count } = await tx.budgetWarning.createMany({
      data: { workspaceId, subjectId, key },
      skipDuplicates: true,
    });
    if (count === 0) return false;
    const reason = { code: "budgetNearlySpent", values: describeCap(cap) } as const;
    const taskId = scope === "task" ? subjectId : undefined;
    for (const userId of await keepersOf(tx, account))
      await raiseAlert(tx, { workspaceId, userId, reason, taskId }, now);
    return true;
  });
  if (!isNew) return;
  announceChange(workspaceId);
  signals.emit("work");
}

/** Those who can raise the budget. */
async function keepersOf(tx: Transaction, { scope, workspaceId, subjectId }: Account): Promise<string[]> {
  if (scope === "task") {
    const tasks = await tx.task.findMany({ where: { id: subjectId }, select: { ownerId: true } });
    return tasks.map(({ ownerId }) => ownerId);
  }
  const admins = await tx.member.findMany({
    where: { workspaceId, role: { in: rolesThatMay("workspace:configure") } },
  });
  return admins.map(({ userId }) => userId);
}
