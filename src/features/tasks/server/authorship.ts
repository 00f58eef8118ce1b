import { hostsIn } from "@/features/approvals/addresses";
import { ownerTextOf, saidByOwners, textOf } from "@/features/approvals/server/free-hosts";
import type { Task } from "@/generated/prisma/client";
import { carried } from "@/lib/private-data";
import { db, type Transaction } from "@/server/database/client";

// A run can be talked into writing a host into a task, and any private data that it holds. So of the hosts in the
// task's text only those count that its owner had named, and its runs hold that data too.

type Authorship = Pick<Task, "privateData" | "ownerText">;

const wordsOf = (task: Task): string => `${task.name}\n${textOf(task)}`;

/** For a task that has just been made or edited, by a person or else in the run `byRunId`. */
export async function noteAuthor(tx: Transaction, before: Task | null, task: Task, byRunId?: string): Promise<void> {
  const data = byRunId ? await byAgent(tx, before, task, byRunId) : await byPerson(tx, before, task);
  if (data) await tx.task.updateMany({ where: { id: task.id }, data });
}

const naming = (hosts: string[]): string => hosts.map((host) => `https://${host}`).join("\n");

/** Whoever rewrites the prompt has read it, and makes it their own. Any other edit names the hosts that it adds. */
async function byPerson(tx: Transaction, before: Task | null, task: Task): Promise<Authorship | null> {
  const { id: taskId, ownerText, privateData } = task;
  if (!before || ownerText === null) return null;
  if (before.prompt !== task.prompt) {
    const hasPlan = (await tx.savedPlan.count({ where: { taskId } })) > 0;
    return { privateData: hasPlan ? privateData : [], ownerText: null };
  }
  const earlier = hostsIn(wordsOf(before));
  const added = [...hostsIn(wordsOf(task))].filter((host) => !earlier.has(host));
  return added.length > 0 ? { privateData, ownerText: naming([...hostsIn(ownerText), ...added]) } : null;
}

async function byAgent(tx: Transaction, before: Task | null, task: Task, runId: string): Promise<Authorship | null> {
  if (before && wordsOf(before) === wordsOf(task)) return null;
  const run = await tx.run.findUniqueOrThrow({ where: { id: runId } });
  const privateData = carried([...task.privateData, ...run.privateData]);
  const named = hostsIn(`${await saidByOwners(tx, [run])}\n${before ? ownerTextOf(before) : ""}`);
  const kept = [...hostsIn(wordsOf(task))].filter((host) => named.has(host));
  return { privateData, ownerText: naming(kept) };
}

/** The private data in these tasks' own text. */
export async function privateDataOfTasks(ids: string[]): Promise<string[]> {
  const tasks = await db().task.findMany({ where: { id: { in: ids } }, select: { privateData: true } });
  return tasks.flatMap(({ privateData }) => privateData);
}
