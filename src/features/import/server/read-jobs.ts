import type { Actor } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { tasksOf } from "@/access/tasks";
import { usableBy } from "@/features/channels/server/destinations";
import { listRuns } from "@/features/runs/server/runs";
import { nextFires, readSchedule, runsLeft } from "@/features/schedules/rules";
import { calendarFor } from "@/features/schedules/server/work-calendars";
import { settingsRedactor } from "@/features/tasks/server/read";
import { settingsOf } from "@/features/tasks/server/settings";
import { inDatesThread, MOST_FIRES_INLINE } from "@/features/workdays/server/in-thread";
import type { Prisma, Task } from "@/generated/prisma/client";
import { AppError } from "@/lib/errors";
import type { Page } from "@/lib/schemas";
import { db } from "@/server/database/client";
import { asUuid, newestFirst } from "@/server/database/queries";
import { dispatchSpec, scheduleSpec, stateOf } from "../job-spec";
import type { JobFires, JobRef, JobSpec, JobView, ListedJob, ListJobs, NextFires } from "../schema";
import { findAgent } from "./find-agent";
import { currentWording } from "./wording";

const WITH_JOB = { qwenpawJob: true, chat: true, agent: { select: { name: true } } } as const;
export type JobTask = Prisma.TaskGetPayload<{ include: typeof WITH_JOB }>;

function jobsOf(actor: Actor): Prisma.TaskWhereInput {
  return { ...tasksOf(actor), isHeartbeat: false };
}

export async function requireAgentId(actor: Actor, name: string): Promise<string> {
  const agent = await findAgent(actor, name);
  if (!agent) throw new AppError("not_found", "import.errors.noAgent", { values: { name } });
  return agent.id;
}

/** As in QwenPaw, an imported job's old id names it only together with its agent. */
export async function loadJob(actor: Actor, { id, agent = "default" }: JobRef): Promise<JobTask> {
  const find = (where: Prisma.TaskWhereInput): Promise<JobTask | null> =>
    db().task.findFirst({ where: { ...where, ...jobsOf(actor) }, include: WITH_JOB });
  const imported = (sourceAgent: string): Promise<JobTask | null> =>
    find({ qwenpawJob: { sourceId: id, sourceAgent } });
  const task =
    (await find({ id: asUuid(id) })) ??
    (await imported(agent)) ??
    (await imported((await findAgent(actor, agent))?.name ?? agent));
  if (!task) throw new AppError("not_found", "import.errors.noJob");
  return task;
}

/** Loads what the tasks' specs need in three queries, however many tasks there are. */
async function specWriter(actor: Actor, tasks: JobTask[]): Promise<(task: JobTask) => JobSpec> {
  const targets = tasks.map((task) => settingsOf(task).target);
  const redact = await settingsRedactor(actor, targets);
  const channels = await db().channel.findMany({ where: usableBy(actor), select: { id: true, name: true } });

  return (task) => {
    const { name, type, prompt, target, deliverTo, ...settings } = redact(settingsOf(task), task.ownerId);
    const wording = currentWording(task, task.qwenpawJob);
    const conversationId = target.mode === "new" ? null : target.conversationId;
    const chat = target.mode === "channel" ? task.chat : null;
    const to = chat
      ? { channelId: chat.channelId, chatId: conversationId ? chat.externalId : undefined }
      : deliverTo[0];
    // Only its owner may see where a task sends.
    const dispatch =
      (task.ownerId === actor.userId && wording.dispatch) ||
      dispatchSpec({
        channel: to && (channels.find(({ id }) => id === to.channelId)?.name ?? to.channelId),
        target: { user_id: deliverTo[0]?.userId, session_id: to ? to.chatId : (conversationId ?? undefined) },
        mode: "final",
        silent: false,
        meta: {},
      });
    const input = [{ role: "user", type: "message", content: [{ type: "text", text: prompt }] }];
    return {
      id: task.id,
      name,
      enabled: task.status !== "paused",
      schedule: wording.schedule ?? scheduleSpec(settings.schedule, actor.timezone),
      task_type: type,
      text: type === "text" ? prompt : null,
      request: type === "agent" ? { input, ...dispatch.target } : null,
      dispatch,
      save_result_to_inbox: settings.saveToInbox,
      runtime: {
        max_concurrency: settings.maxConcurrency,
        timeout_seconds: settings.timeoutSeconds,
        misfire_grace_seconds: settings.graceSeconds,
        share_session: target.mode !== "new" && task.conversationId !== wording.ownConversationId,
        tool_safety: wording.toolSafety ?? false,
      },
      meta: wording.meta ?? {},
    };
  };
}

export async function specOf(actor: Actor, task: JobTask): Promise<JobSpec> {
  return (await specWriter(actor, [task]))(task);
}

function nextRunOf({ status, nextRunAt }: Task): string | null {
  return status === "active" ? (nextRunAt?.toISOString() ?? null) : null;
}

export async function listJobs(actor: Actor, { agent, ...input }: ListJobs): Promise<Page<ListedJob>> {
  const filter = { ...jobsOf(actor), agentId: agent && (await requireAgentId(actor, agent)) };
  const { items, nextCursor } = await newestFirst("createdAt", input, (page) =>
    db().task.findMany({ ...page, where: { AND: [page.where, filter] }, include: WITH_JOB }),
  );
  const spec = await specWriter(actor, items);
  return {
    items: items.map((task) => ({
      spec: spec(task),
      agent: task.agent.name,
      hasScript: settingsOf(task).script !== null,
      hasClock: settingsOf(task).schedule?.kind !== "manual",
      status: task.status,
      nextRunAt: nextRunOf(task),
      startedCount: task.startedCount,
      runsLeft: runsLeft(readSchedule(task.schedule), task.startedCount),
    })),
    nextCursor,
  };
}

export async function getJob(actor: Actor, ref: JobRef): Promise<JobView> {
  const task = await loadJob(actor, ref);
  const runs = await listRuns(actor, { taskId: task.id, limit: 10 });
  return { spec: await specOf(actor, task), state: stateOf(nextRunOf(task), runs.items) };
}

/** For a paused job, the fires that it would have if it were resumed now. */
export async function nextJobFires(caller: Caller, input: NextFires): Promise<JobFires> {
  const now = caller.clock();
  const task = await loadJob(caller, input);
  const schedule = readSchedule(task.schedule);
  if (!schedule || task.status === "completed") return { next: [] };
  const search = {
    after: now,
    anchor: task.status === "paused" ? now : task.anchorAt,
    count: Math.min(input.count, runsLeft(schedule, task.startedCount) ?? Infinity),
    calendar: await calendarFor(db(), task),
  };
  const fires =
    search.count > MOST_FIRES_INLINE ? await inDatesThread("nextFires", schedule, search) : nextFires(schedule, search);
  return { next: fires.map((fire) => fire.toISOString()) };
}
