import type { Incident } from "@/generated/prisma/client";
import type { Reason } from "@/i18n/reasons";
import { groupBy } from "@/lib/group-by";
import { ownText } from "@/lib/quote";

/** What an alert says, and the reason of the run or delivery that it is about. Part of the stored format. */
export type AlertReason = Reason & { cause?: Reason | null };

/** When more of one owner's tasks than this are hit at once, they get a summary. */
const MOST_TOLD_SINGLY = 3;

export type Alert = { workspaceId: string; userId: string; reason: AlertReason; taskId?: string; runId?: string };

export type OwnedTask = { workspaceId: string; ownerId: string; taskId: string; taskName: string };

/** One piece of evidence on a task's health. With no `trouble`, it shows that all is well. */
export type Sign = OwnedTask &
  Pick<Incident, "kind" | "lane"> & { runId: string; at: Date; trouble?: AlertReason; isOutage?: boolean };

type Turn = { incident: Incident; sign: Sign };

const keyOf = ({ taskId, kind, lane }: Pick<Incident, "taskId" | "kind" | "lane">): string =>
  `${taskId} ${kind} ${lane}`;

const ownerKeyOf = ({ workspaceId, ownerId }: OwnedTask): string => `${workspaceId} ${ownerId}`;

export function alertOn({ workspaceId, ownerId, taskId }: OwnedTask, reason: AlertReason): Alert {
  return { workspaceId, userId: ownerId, taskId, reason };
}

/**
 * Follows the signs in order. Gives the incidents that are then open, an alert for each that began or ended, and the
 * sign that ended each outage.
 */
export function followSigns(before: Incident[], signs: Sign[]): { open: Incident[]; alerts: Alert[]; endings: Sign[] } {
  const open = new Map(before.map((incident) => [keyOf(incident), incident]));
  const turns: Turn[] = [];
  for (const sign of signs) {
    const { taskId, kind, lane, ownerId, at, trouble } = sign;
    const known = open.get(keyOf(sign));
    const isTold = known?.ownerId === ownerId;
    if (!trouble) {
      open.delete(keyOf(sign));
      if (isTold) turns.push({ incident: known, sign });
    } else if (!isTold) {
      const incident = { taskId, kind, lane, ownerId, summarised: false, openedAt: at };
      open.set(keyOf(sign), incident);
      turns.push({ incident, sign });
    }
  }

  const outages = turns.filter(({ sign }) => sign.isOutage).map(({ incident, sign }) => ({ ...sign, incident }));
  const { summaries, covered } = summarise(outages, "alertOutage");
  for (const { incident } of covered) incident.summarised = true;
  const singles = turns
    .filter(({ incident }) => !incident.summarised)
    .map(({ sign }) => ({
      ...alertOn(sign, sign.trouble ?? { code: "recovered", values: { kind: ownText(sign.kind) } }),
      runId: sign.runId,
    }));

  // The first task that runs again shows that an outage is over. To wait for all would be to wait for a yearly one.
  const healed = turns.filter(({ incident, sign }) => incident.summarised && !sign.trouble).map(({ sign }) => sign);
  const endings = [...groupBy(healed, ownerKeyOf).values()].flatMap((owned) => owned.slice(-1));
  const recoveries = endings.map(({ workspaceId, ownerId: userId }): Alert => {
    return { workspaceId, userId, reason: { code: "recovered", values: { kind: ownText("outage") } } };
  });
  return { open: [...open.values()], alerts: [...summaries, ...singles, ...recoveries], endings };
}

/** One alert for each owner who has too many of these tasks to be told of each. */
export function summarise<Task extends OwnedTask>(
  tasks: Task[],
  code: Reason["code"],
): { summaries: Alert[]; covered: Set<Task> } {
  const summaries: Alert[] = [];
  const covered = new Set<Task>();
  for (const owned of groupBy(tasks, ownerKeyOf).values()) {
    const distinct = [...new Map(owned.map((task) => [task.taskId, task])).values()];
    const [first, second] = distinct;
    if (!first || !second || distinct.length <= MOST_TOLD_SINGLY) continue;
    const values = { count: distinct.length, first: ownText(first.taskName), second: ownText(second.taskName) };
    summaries.push({ workspaceId: first.workspaceId, userId: first.ownerId, reason: { code, values } });
    for (const task of owned) covered.add(task);
  }
  return { summaries, covered };
}
