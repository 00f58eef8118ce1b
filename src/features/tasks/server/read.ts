import type { Actor } from "@/access/actor";
import { visibleAmong, visibleTo, visibleTopicsAmong } from "@/access/conversations";
import { loadTask } from "@/access/tasks";
import type { RunView } from "@/features/runs/schema";
import { listRuns } from "@/features/runs/server/runs";
import { recentMarks } from "@/features/runs/server/views";
import { runsLeft } from "@/features/schedules/rules";
import type { Task } from "@/generated/prisma/client";
import { explainReason } from "@/i18n/reasons";
import type { ById, Page } from "@/lib/schemas";
import { db } from "@/server/database/client";
import { mapInSlices } from "@/server/slices";
import type { ListTaskRuns, ListTasks, Target, TaskSettings, TaskStatus, TaskView } from "../schema";
import { neighboursOf } from "./chains/read";
import { pageOfTasks } from "./order";
import { pauseReasonOf } from "./pause-reason";
import { peopleOf } from "./people";
import { settingsOf } from "./settings";

export async function getTask(actor: Actor, { id }: ById): Promise<TaskView> {
  return toTaskView(actor, await loadTask(db(), actor, id));
}

export async function listTasks(actor: Actor, input: ListTasks): Promise<Page<TaskView>> {
  const { items, nextCursor } = await pageOfTasks(actor, input);
  return { items: await mapInSlices(items, await taskViewer(actor, items)), nextCursor };
}

export async function listTaskRuns(actor: Actor, { id, ...page }: ListTaskRuns): Promise<Page<RunView>> {
  const task = await loadTask(db(), actor, id);
  return listRuns(actor, { ...page, taskId: task.id });
}

export async function toTaskView(actor: Actor, task: Task): Promise<TaskView> {
  return (await taskViewer(actor, [task]))(task);
}

/** Loads what the tasks' views need in seven queries, however many there are, and a few more for each that lost something. */
async function taskViewer(actor: Actor, tasks: Task[]): Promise<(task: Task) => TaskView> {
  const chatIds = tasks.flatMap((task) => task.chatId ?? []);
  const [people, neighbours, reasons, marks, redact, owners, chats] = await Promise.all([
    peopleOf(tasks),
    neighboursOf(tasks),
    Promise.all(tasks.map(async (task) => [task.id, await pauseReasonOf(db(), task)] as const)),
    recentMarks(
      tasks.map((task) => task.id),
      actor,
    ),
    settingsRedactor(
      actor,
      tasks.map((task) => settingsOf(task).target),
    ),
    db().user.findMany({
      where: { id: { in: [...new Set(tasks.map((task) => task.ownerId))] } },
      select: { id: true, name: true },
    }),
    chatIds.length > 0 ? db().chat.findMany({ where: { id: { in: chatIds }, conversation: visibleTo(actor) } }) : [],
  ]);
  const pauseReasons = new Map(reasons);
  const ownerNames = new Map(owners.map(({ id, name }) => [id, name]));

  return (task) => {
    const settings = redact(settingsOf(task), task.ownerId);
    const chatName = chats.find(({ id }) => id === task.chatId)?.name ?? null;
    return {
      id: task.id,
      version: task.version,
      revision: task.revision,
      ...settings,
      target: settings.target.mode === "channel" ? { ...settings.target, chatName } : settings.target,
      isHeartbeat: task.isHeartbeat,
      enabled: task.status !== "paused",
      status: task.status as TaskStatus,
      statusReason: explainReason(pauseReasons.get(task.id), actor.locale),
      nextRunAt: task.status === "active" ? (task.nextRunAt?.toISOString() ?? null) : null,
      startedCount: task.startedCount,
      runsLeft: runsLeft(settings.schedule, task.startedCount),
      scriptPrompt: task.scriptPrompt,
      willRelearn: task.willRelearn,
      owner: { id: task.ownerId, name: ownerNames.get(task.ownerId) ?? "" },
      ...people(task.id),
      ...neighbours(task.id),
      recentRuns: marks.get(task.id) ?? [],
      createdAt: task.createdAt.toISOString(),
      updatedAt: task.updatedAt.toISOString(),
    };
  };
}

/** Gives a function that hides, in settings with these targets, the places that the viewer may not know of. */
export async function settingsRedactor(
  actor: Actor,
  targets: Target[],
): Promise<(settings: TaskSettings, ownerId: string) => TaskSettings> {
  const conversationIds = targets.map((target) => (target.mode === "new" ? null : target.conversationId));
  const topicIds = targets.map((target) => (target.mode === "new" && target.topicId) || null);
  const [conversations, topics] = await Promise.all([
    visibleAmong(db(), actor, conversationIds),
    visibleTopicsAmong(db(), actor, topicIds),
  ]);

  function redacted(target: Target): Target {
    if (target.mode !== "new")
      return conversations.has(target.conversationId) ? target : { ...target, conversationId: null };
    return !target.topicId || topics.has(target.topicId) ? target : { ...target, topicId: null };
  }
  return (settings, ownerId) => ({
    ...settings,
    target: redacted(settings.target),
    deliverTo:
      ownerId === actor.userId ? settings.deliverTo : settings.deliverTo.map(({ channelId }) => ({ channelId })),
  });
}
