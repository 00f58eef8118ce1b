import { inBatches } from "@/server/database/batches";
import { db, transaction } from "@/server/database/client";
import { amountOf } from "../amount";
import type { Budget } from "../budget";
import { BUDGET_UNITS } from "../budget-units";
import { type Allowance, allow, type Cap, localDate, type PlannedCall } from "../rules";
import { type Account, accountAt, type BudgetCap, capsOf } from "./accounts";

/** Whose call it is. `leaseToken` names its reservation. */
export type Spender = {
  leaseToken: string;
  runId: string;
  workspaceId: string;
  taskId: string | null;
  agentId: string;
  userId: string;
};

/** With a `period`, it is the budget of the task that a test run tries. */
export type RunCap = Cap & { scope: "run"; period?: Budget["period"] };

type RunSoFar = {
  limit: number;
  reportedTokens: number;
  reportedUsd?: number;
  testBudget?: Budget;
  isHeartbeat?: boolean;
};

/** The call counts on `day`, and against `accounts`, even if it ends after midnight. */
export type Reserved = { allowance: Allowance<RunCap | BudgetCap>; day: string; accounts: Account[] };

type Terms = { zone: string | null; workspace: Budget | null; task: Budget | null; estimatedTokens: number | null };

const termsOf = inBatches(
  (spenders: readonly Spender[]) => db().$queryRaw<Terms[]>`
    SELECT (SELECT timezone FROM members JOIN users ON users.id = user_id
            WHERE workspace_id = "workspaceId" AND role = 'owner' LIMIT 1) AS zone,
           (SELECT budget FROM workspaces WHERE id = "workspaceId") AS workspace,
           (SELECT budget FROM tasks WHERE id = "taskId") AS task,
           (SELECT sum(tokens)::float8 FROM spending WHERE subject_id = "runId") AS "estimatedTokens"
    FROM ROWS FROM (json_to_recordset(${JSON.stringify(spenders)}::json) AS ("workspaceId" uuid, "taskId" uuid, "runId" uuid))
      WITH ORDINALITY
    ORDER BY ordinality`,
);

/** Sets aside the most that a call can use. With no budget to share, it locks and writes nothing. */
export async function reserve(spender: Spender, call: PlannedCall, run: RunSoFar, now: Date): Promise<Reserved> {
  const { leaseToken, runId, workspaceId, taskId } = spender;
  const terms = await termsOf(spender);
  const zone = terms.zone ?? "UTC";
  const day = localDate(zone, now);
  const spent = run.reportedTokens + (terms.estimatedTokens ?? 0);
  const runCap: RunCap = { scope: "run", unit: "tokens", limit: run.limit, spent, held: 0 };
  const used = { tokens: spent, usd: run.reportedUsd ?? 0 };
  // A run that needs more than a whole period's budget would fail every time.
  const testCaps = BUDGET_UNITS.flatMap((unit): RunCap[] => {
    const limit = run.testBudget?.[unit];
    return limit ? [{ ...runCap, unit, limit, spent: used[unit], period: run.testBudget?.period }] : [];
  });
  const accountOf = (scope: Account["scope"], subjectId: string | null): Account[] => {
    const budget = terms[scope];
    const isHeartbeat = scope === "task" && run.isHeartbeat;
    return budget && subjectId ? [accountAt({ scope, workspaceId, subjectId, isHeartbeat, zone, budget }, now)] : [];
  };
  // Always in this order, so that two reservations never wait for each other's lock.
  const accounts = [...accountOf("task", taskId), ...accountOf("workspace", workspaceId)];
  if (accounts.length === 0) return { allowance: allow(call, [runCap, ...testCaps]), day, accounts };

  return transaction(async (tx) => {
    const caps: [RunCap, ...(RunCap | BudgetCap)[]] = [runCap, ...testCaps];
    for (const account of accounts) {
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${account.subjectId}, 0))`;
      caps.push(...(await capsOf(tx, account, now)));
    }
    const allowance = allow<RunCap | BudgetCap>(call, caps);
    if (allowance.kind === "go") {
      const amount = amountOf(call.inputTokens, allowance.outputTokens, call.prices);
      await tx.reservation.createMany({
        data: { leaseToken, workspaceId, taskId, runId, day: new Date(day), ...amount },
      });
    }
    return { allowance, day, accounts };
  });
}
