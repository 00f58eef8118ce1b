import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { lockedActor } from "@/access/lock-members";
import { resolveAgentId } from "@/features/agents/server/agents";
import { normalizeSchedule } from "@/features/schedules/rules";
import type { Budget } from "@/features/usage/budget";
import type { Task } from "@/generated/prisma/client";
import { withQueue } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import { db, type Transaction, transaction } from "@/server/database/client";
import { settings } from "@/server/settings";
import { signals } from "@/server/signals";
import { type NewTask, TASK_DEFAULTS, type TargetInput, type TaskView } from "../schema";
import { noteAuthor } from "./authorship";
import { checkFields, refusalZone } from "./fields";
import { firstFireIn } from "./fires";
import { sortNameOf } from "./order";
import { toTaskView } from "./read";
import { recordRevision } from "./record-revision";
import { checkRunnable } from "./runnable";
import { jsonColumn, resolveDestinations, tidyRules, toRunRules } from "./settings";
import { chatTargetIn, resolveTarget } from "./target";
import { checkWatchable } from "./watchable";

const MAX_TASKS_PER_RUN = 5;

export async function createTask(caller: Caller, input: NewTask): Promise<TaskView> {
  const now = caller.clock();
  authorize(caller, "task:create");
  checkFields(input);
  await checkRunnable(caller, { ...input, ...tidyRules(input), budget: budgetOf(input, caller.runId) });
  await checkWatchable(caller, input);
  async function insert(tx: Transaction): Promise<Task> {
    const created = await insertTask(tx, caller, input, now, caller.runId);
    await caller.onMade?.(tx, created);
    return created;
  }
  // The lock stops a conversation or topic from being lost between its check and the insert.
  const needsLock = input.target && (input.target.mode !== "new" || input.target.topicId);
  const task = await (needsLock ? withQueue(insert) : transaction(insert));
  signals.emit("work");
  return toTaskView(caller, task);
}

/** Needs the queue's lock if the target names a conversation or topic. */
export async function insertTask(
  tx: Transaction,
  actor: Actor,
  input: NewTask,
  now: Date,
  createdByRunId?: string,
): Promise<Task> {
  checkFields(input);
  const schedule = normalizeSchedule(input.schedule, actor.timezone);
  const runRules = toRunRules(tidyRules(input));

  // Or a task made just as its owner is removed would escape being paused.
  authorize(await lockedActor(tx, actor), "task:create");
  const nextRunAt = await firstFireIn(tx, actor.workspaceId, schedule, now, refusalZone(actor, input.schedule));
  const limit = settings().CARILLON_MAX_TASKS;
  const room = await tx.workspace.updateMany({
    where: { id: actor.workspaceId, taskCount: { lt: limit } },
    data: { taskCount: { increment: 1 } },
  });
  if (room.count === 0) throw new AppError("conflict", "tasks.errors.limit", { values: { limit } });

  if (createdByRunId && (await tx.task.count({ where: { createdByRunId } })) >= MAX_TASKS_PER_RUN) {
    throw new AppError("conflict", "tasks.errors.tooManyInRun", { values: { limit: MAX_TASKS_PER_RUN } });
  }

  const created = await tx.task.create({
    data: {
      workspaceId: actor.workspaceId,
      ownerId: actor.userId,
      agentId: await resolveAgentId(tx, actor, input.agentId),
      name: input.name,
      sortName: sortNameOf(input.name),
      type: input.type ?? "agent",
      prompt: input.prompt,
      schedule,
      anchorAt: now,
      nextRunAt,
      status: input.enabled === false ? "paused" : "active",
      ...(await resolveTarget(tx, actor, input.target ?? { mode: "new" })),
      deliverTo: jsonColumn(await resolveDestinations(tx, actor, input.deliverTo ?? [])),
      runRules: jsonColumn(runRules),
      budget: jsonColumn(budgetOf(input, createdByRunId)),
      saveToInbox: input.saveToInbox,
      graceSeconds: input.graceSeconds ?? TASK_DEFAULTS.graceSeconds,
      timeoutSeconds: input.timeoutSeconds ?? TASK_DEFAULTS.timeoutSeconds,
      maxConcurrency: input.maxConcurrency ?? TASK_DEFAULTS.maxConcurrency,
      createdByRunId,
      createdAt: now,
      updatedAt: now,
    },
  });
  await noteAuthor(tx, null, created, createdByRunId);
  await recordRevision(tx, actor, created, now);
  await recordAudit(tx, actor, "task.created", [created]);
  return created;
}

/** Nobody may have looked at what an agent's task will cost, so that starts with a budget. */
function budgetOf({ budget }: NewTask, createdByRunId: string | undefined): Budget | null {
  return budget ?? (createdByRunId ? { period: "day", tokens: settings().CARILLON_STARTING_DAILY_TOKENS } : null);
}

/** A task made by talking in a chat runs there. */
export function defaultChatTarget(owner: Actor, conversationId: string): Promise<TargetInput | undefined> {
  return chatTargetIn(db(), owner, conversationId);
}
