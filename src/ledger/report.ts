import { Prisma, type Run } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { afterCommit, type Transaction } from "@/server/database/client";
import { log, logTogether } from "@/server/log";
import { metrics } from "@/server/metrics";
import { signals } from "@/server/signals";

// Tells the operator of runs, in the log and the metrics: ids and codes, and nothing that anyone wrote.

export type ReportedRun = Pick<Run, "id" | "workspaceId" | "taskId" | "status" | "reason">;
export type StartedRun = ReportedRun & { lateMs: number | null };

export const REPORTED_COLUMNS = Prisma.sql`
  runs.id, runs.workspace_id AS "workspaceId", runs.task_id AS "taskId", runs.status::text, runs.reason`;

const OPEN: Run["status"][] = ["claimed", "running", "waiting"];

const tellAfterCommit = (tx: Transaction, tell: () => void): void => afterCommit(tx, () => logTogether(tell));

export function reportStarted(tx: Transaction, runs: StartedRun[]): void {
  tellAfterCommit(tx, () => {
    for (const { id: runId, taskId, workspaceId, status, lateMs } of runs) {
      if (lateMs !== null) metrics.lateness.observe(lateMs / 1000);
      if (status === "running") log.info({ runId, taskId, workspaceId, lateMs }, "Run started");
    }
  });
  reportEnded(tx, runs);
}

/** Passes over those that are still open. */
export function reportEnded(tx: Transaction, runs: ReportedRun[]): void {
  tellAfterCommit(tx, () => {
    for (const { id: runId, taskId, workspaceId, status, reason } of runs) {
      if (OPEN.includes(status)) continue;
      signals.emit("ended", runId);
      metrics.runs.inc({ status });
      const fields = { runId, taskId, workspaceId, status, reason: (reason as Reason | null)?.code };
      log[status === "failed" ? "warn" : "info"](fields, "Run ended");
    }
  });
}
