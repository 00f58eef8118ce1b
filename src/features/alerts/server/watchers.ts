import { groupBy } from "@/lib/group-by";
import { ownText } from "@/lib/quote";
import type { Transaction } from "@/server/database/client";
import type { Alert } from "../rules";

/** `isEcho` if the watcher's alert channel is one that the owner or another watcher has too, and so hears already. */
type WatcherAlert = Alert & { isEcho: boolean };

/** Leaves out what is not from the alert's own run: a mail server's words, a proposed fix, or a check's result. */
function withoutOwnersPart(alert: Alert): Alert {
  const { code, values } = alert.reason;
  if (code === "mailboxFailing") return { ...alert, reason: { code, values: { why: ownText("") } } };
  return code === "alertFixProposed" || code === "alertDisagreed" ? { ...alert, reason: { code, values } } : alert;
}

/** Copies, for a task's watchers, the alerts that its owner gets about it. */
export async function copiesForWatchers(tx: Transaction, alerts: Alert[]): Promise<WatcherAlert[]> {
  const taskIds = [...new Set(alerts.flatMap(({ taskId }) => taskId ?? []))];
  if (taskIds.length === 0) return [];
  const watchers = await tx.$queryRaw<{ taskId: string; ownerId: string; userId: string; isEcho: boolean }[]>`
    SELECT task.id AS "taskId", task.owner_id AS "ownerId", watcher.user_id AS "userId",
           coalesce(watcher.alerts_to = owner.alerts_to, false) OR watcher.alerts_to IS NOT NULL
             AND row_number() OVER (PARTITION BY task.id, watcher.alerts_to ORDER BY watcher.user_id) > 1 AS "isEcho"
    FROM task_people person
    JOIN tasks task ON task.id = person.task_id AND task.owner_id <> person.user_id
    JOIN members watcher ON watcher.workspace_id = person.workspace_id AND watcher.user_id = person.user_id
    JOIN users ON users.id = watcher.user_id AND users.disabled_at IS NULL
    LEFT JOIN members owner ON owner.workspace_id = task.workspace_id AND owner.user_id = task.owner_id
    WHERE person.task_id = ANY(${taskIds}::uuid[]) AND person.duty = 'watcher'`;
  const byOwnedTask = groupBy(watchers, ({ taskId, ownerId }) => `${taskId} ${ownerId}`);
  return alerts.flatMap(
    (alert) =>
      byOwnedTask
        .get(`${alert.taskId} ${alert.userId}`)
        ?.map(({ userId, isEcho }) => ({ ...withoutOwnersPart(alert), userId, isEcho })) ?? [],
  );
}
