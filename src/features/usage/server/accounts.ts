import { type OwnText, ownText } from "@/lib/quote";
import type { Database } from "@/server/database/client";
import type { Amount } from "../amount";
import type { Budget } from "../budget";
import { BUDGET_UNITS } from "../budget-units";
import { type BudgetPeriod, type Cap, periodAt } from "../rules";

/** A task's or a workspace's budget in one period. */
export type Account = BudgetPeriod & {
  scope: "task" | "workspace";
  workspaceId: string;
  subjectId: string;
  /** A heartbeat is a task too, but its budget is set on another page. */
  isHeartbeat?: boolean;
  zone: string;
  budget: Budget;
};

export type BudgetCap = Cap & { scope: Account["scope"]; account: Account };

export function accountAt(account: Omit<Account, keyof BudgetPeriod>, now: Date): Account {
  return { ...account, ...periodAt(account.budget.period, account.zone, now) };
}

/** A workspace's days and months are those of its owner. */
export async function zoneOf(tx: Database, workspaceId: string): Promise<string> {
  const owner = await tx.member.findFirst({
    where: { workspaceId, role: "owner" },
    select: { user: { select: { timezone: true } } },
  });
  return owner?.user.timezone ?? "UTC";
}

/** Long enough for the worker of a cancelled run to notice, and to settle its call. */
const SETTLING_MS = 30_000;

/** One statement, so that a call that is being settled counts exactly once. */
export async function balanceOf(
  tx: Database,
  { workspaceId, subjectId, first, next }: Account,
  now: Date,
): Promise<{ spent: Amount; held: Amount }> {
  const rows = await tx.$queryRaw<(Amount & { isHeld: boolean })[]>`
    SELECT is_held AS "isHeld", sum(tokens)::float8 AS tokens, sum(usd) AS usd
    FROM (
      SELECT false AS is_held, tokens, usd FROM spending
      WHERE subject_id = ${subjectId}::uuid AND day >= ${first}::date AND day < ${next}::date
      UNION ALL
      -- Once its run has gone on without it, nobody will settle a reservation.
      SELECT EXISTS (
        SELECT FROM runs WHERE id = r.run_id AND (lease_token = r.lease_token
          OR (status = 'cancelled' AND finished_at > ${new Date(+now - SETTLING_MS)}))
      ), tokens, usd FROM reservations r
      WHERE workspace_id = ${workspaceId}::uuid AND ${subjectId}::uuid IN (workspace_id, task_id)
        AND day >= ${first}::date AND day < ${next}::date
    ) amounts
    GROUP BY is_held`;
  const sum = (isHeld: boolean): Amount => {
    const { tokens = 0, usd = 0 } = rows.find((row) => row.isHeld === isHeld) ?? {};
    return { tokens, usd };
  };
  return { spent: sum(false), held: sum(true) };
}

export async function capsOf(tx: Database, account: Account, now: Date): Promise<BudgetCap[]> {
  const { spent, held } = await balanceOf(tx, account, now);
  return BUDGET_UNITS.flatMap((unit) => {
    const limit = account.budget[unit];
    return limit ? [{ scope: account.scope, account, unit, limit, spent: spent[unit], held: held[unit] }] : [];
  });
}

/** What every message about a cap says of it. */
export type CapValues = { scope: OwnText } & Record<string, OwnText | number>;

export function describeCap({ scope, unit, limit, spent, account }: BudgetCap): CapValues {
  const { isHeartbeat, budget, next: date, zone } = account;
  return {
    scope: ownText(isHeartbeat ? "heartbeat" : scope),
    unit: ownText(unit),
    limit,
    used: spent,
    period: ownText(budget.period),
    date: ownText(date),
    zone: ownText(zone),
  };
}
