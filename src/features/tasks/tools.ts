import { DateTime } from "luxon";
import { callerOf } from "@/access/caller";
import { inZone } from "@/agent/time";
import { defineTool, type Effect, type Outbound } from "@/agent/tool";
import type { ToolSource } from "@/agent/tool-source";
import { listChannels } from "@/features/channels/server/read";
import { listRecipients } from "@/features/channels/server/recipients";
import { parseServiceUrl } from "@/features/integrations/server/urls";
import { reasonWithoutQuote } from "@/features/runs/server/reason";
import { isRepeating } from "@/features/schedules/kinds";
import { inOwnZone } from "@/features/schedules/rules";
import { AppError } from "@/lib/errors";
import { omitUndefined, pick } from "@/lib/objects";
import { hold } from "@/lib/private-data";
import type { ById } from "@/lib/schemas";
import { rerunTools } from "./extensions/rerun-tools";
import type { NewTask, TaskView } from "./schema";
import { privateDataOfTasks } from "./server/authorship";
import { listBackfills } from "./server/backfill/progress";
import { deleteTask, pauseTask, runTaskNow, updateTask } from "./server/change";
import { createTask } from "./server/create";
import { listEvents } from "./server/events/events";
import { memoryOf } from "./server/memory";
import { checkNotes, notesShownIn, saveNotes } from "./server/notes";
import { getTask, listTasks } from "./server/read";
import { listRevisions, restoreRevision } from "./server/revisions";
import { SCRIPT_GUIDE } from "./server/script-guide";
import { chatTargetIn } from "./server/target";
import { startTestRun } from "./server/test-run";
import { TASK_TOOLS, toolSettingsSchema } from "./server/tool-specs";
import type { TargetInput } from "./settings";

const PAGE_SIZE = 30;
const MOST_CHANNELS = 100;
const REVISIONS_SHOWN = 5;
const EVENTS_SHOWN = 10;
const PROMPT_PREVIEW_CHARS = 300;

const DRIFTED =
  "script, which was written for an earlier prompt and ignores this one. Update or remove the script, or tell the user to settle it on the task's page.";

const reads = (): Effect => ({ kind: "read" });
const writes = (): Effect => ({ kind: "write" });

/** The server will request it at every fire with nobody watching, and follow it to any address that it carries. */
function precheckAddress({ precheck }: Pick<NewTask, "precheck">): Outbound[] {
  const url = precheck ? parseServiceUrl(precheck.url) : null;
  const onward = [...(url?.searchParams.values() ?? [])].filter((value) => /^(https?:)?\/\//i.test(value));
  const urls = [url, ...onward.map((value) => URL.parse(value, url?.href))];
  return urls.flatMap((address) => (address ? { url: address, isAlone: !precheck?.headers } : []));
}

/** The task services, called with the rights of the run's owner. */
export const taskTools: ToolSource = async (context) => {
  const { owner, run, agent, conversation, privateData, has } = context;
  if (!has("tasks")) return { tools: [] };
  const { id: runId } = run;
  const caller = callerOf({ ...owner, runId, privateSources: privateData.sources });

  const isUnattended = run.origin !== "chat";

  /** Or a task that is allowed to change tasks could lift its own cap. */
  function refuseUnattendedCaps({ budget, maxRunTokens }: Partial<NewTask>): void {
    if (isUnattended && (budget !== undefined || maxRunTokens !== undefined))
      throw new AppError("forbidden", "tasks.errors.capsNeedPerson");
  }

  function restoreTo(number: number, { id, ...others }: ById): Promise<TaskView> {
    // An older revision may have a higher cap, or none.
    if (isUnattended) throw new AppError("forbidden", "tasks.errors.needsPerson", { field: "restore" });
    if (Object.keys(omitUndefined(others)).length > 0)
      throw new AppError("invalid", "tasks.errors.restoreAlone", { field: "restore" });
    return restoreRevision(caller, { id, number });
  }

  async function startTest(taskId: string): Promise<string> {
    // A test run counts against no task's budget.
    if (isUnattended) throw new AppError("forbidden", "tasks.errors.needsPerson", { field: "test" });
    await startTestRun(caller, { taskId });
    return "Started a test run. The user can follow it under Conversations.";
  }

  async function targetFor(inThisConversation: boolean | undefined): Promise<TargetInput> {
    const inChat = await chatTargetIn(owner, conversation.id);
    if (inChat) return inChat;
    if (inThisConversation) return { mode: "fixed", conversationId: conversation.id };
    return { mode: "new", topicId: conversation.topicId };
  }

  const brief = async ({
    id,
    name,
    type,
    prompt,
    schedule,
    status,
    statusReason,
    nextRunAt,
    startedCount,
    runsLeft,
    script,
    scriptPrompt,
    owner: { name: ownerName },
    recentRuns,
    follows,
    followers,
  }: TaskView): Promise<object> => ({
    ...{ id, name, type, schedule, status, owner: ownerName },
    ...(statusReason && { statusReason }),
    ...(follows.length > 0 && { follows }),
    ...(followers.length > 0 && { followers }),
    ...(script !== null && { runsAs: scriptPrompt === null ? "script" : DRIFTED }),
    ...(runsLeft !== null && { runsUsed: startedCount, runsLeft }),
    prompt:
      prompt.length > PROMPT_PREVIEW_CHARS
        ? `${prompt.slice(0, PROMPT_PREVIEW_CHARS)}… [shortened: get_task has all of it]`
        : prompt,
    nextRunAt: nextRunAt && DateTime.fromISO(nextRunAt, { zone: owner.timezone }).toISO({ suppressMilliseconds: true }),
    lastRun: recentRuns[0] && {
      status: recentRuns[0].status,
      reason: await reasonWithoutQuote(recentRuns[0].id, owner.locale),
    },
  });
  async function briefs(tasks: TaskView[]): Promise<object[]> {
    hold(privateData, await privateDataOfTasks(tasks.map(({ id }) => id)));
    return Promise.all(tasks.map(brief));
  }
  const briefJson = async (task: TaskView): Promise<string> => JSON.stringify((await briefs([task]))[0]);

  const tools = [
    defineTool({
      ...TASK_TOOLS.create_task,
      sends: precheckAddress,
      effect: writes,
      async run({ inThisConversation, schedule, ...fields }) {
        refuseUnattendedCaps(fields);
        const target = await targetFor(inThisConversation);
        const task = await createTask(caller, {
          ...fields,
          schedule: inOwnZone(schedule, owner),
          agentId: agent.id,
          target,
        });
        return { text: await briefJson(task), isError: false, meta: { taskId: task.id } };
      },
    }),
    defineTool({
      ...TASK_TOOLS.list_tasks,
      effect: reads,
      async run(filter) {
        const { items, nextCursor } = await listTasks(owner, { ...filter, limit: PAGE_SIZE });
        return JSON.stringify({ tasks: await briefs(items), nextCursor });
      },
    }),
    defineTool({
      ...TASK_TOOLS.get_task,
      effect: reads,
      async run(input) {
        const task = await getTask(owner, input);
        const settings = pick(task, toolSettingsSchema.keyof().options);
        const { items: revisions } = await listRevisions(owner, { ...input, limit: REVISIONS_SHOWN });
        const notes = task.owner.id === owner.userId ? await notesShownIn(context, task) : undefined;
        hold(privateData, (await memoryOf({ taskId: task.id, ownerId: owner.userId, rules: null }))?.privateData);
        const runs = task.recentRuns.map(({ id, status, scheduledFor }) => ({
          id,
          status,
          due: inZone(new Date(scheduledFor), owner.timezone),
        }));
        const backfills = (await listBackfills(owner, input)).filter(({ status }) => status === "running");
        // Not their types or the senders' ids, which outsiders wrote.
        const events = (await listEvents(owner, { ...input, limit: EVENTS_SHOWN })).items.map((event) =>
          pick(event, ["id", "receivedAt", "outcome", "run", "rule"]),
        );
        const history = { runs, backfills, ...(events.length > 0 && { recentEvents: events }) };
        return JSON.stringify({ ...(await briefs([task]))[0], ...settings, ...history, notes, revisions });
      },
    }),
    defineTool({
      ...TASK_TOOLS.update_task,
      sends: precheckAddress,
      effect: writes,
      async run({ restore, ...changes }) {
        if (restore !== undefined) return briefJson(await restoreTo(restore, changes));
        const { schedule, notes, ...fields } = changes;
        refuseUnattendedCaps(fields);
        // Notes that were saved here would outlast a run that goes on to fail.
        if (notes !== undefined && fields.id.toLowerCase() === run.taskId)
          throw new AppError("invalid", "tasks.errors.ownNotes", { field: "notes" });
        checkNotes(notes);
        // "Move it to nine" must not also lift its end or change its zone.
        const stored = (await getTask(owner, fields)).schedule;
        const repeats = stored && isRepeating(stored) && schedule && isRepeating(schedule);
        const kept = repeats
          ? { timezone: stored.timezone, end: stored.end, workdays: stored.workdays }
          : { timezone: stored?.kind === "once" ? stored.timezone : undefined };
        const task = await updateTask(caller, {
          ...fields,
          schedule: schedule && inOwnZone({ ...kept, ...schedule }, owner),
        });
        if (notes !== undefined) await saveNotes(caller, { id: task.id, notes });
        return briefJson(task);
      },
    }),
    defineTool({
      ...TASK_TOOLS.pause_task,
      effect: writes,
      run: (input) => pauseTask(caller, input).then(briefJson),
    }),
    defineTool({
      ...TASK_TOOLS.delete_task,
      effect: writes,
      async run(input) {
        const { name, followers } = await deleteTask(caller, input);
        const paused =
          followers.length > 0 ? ` These followed it, and are now paused: ${JSON.stringify(followers)}` : "";
        return `Deleted ${JSON.stringify(name)}.${paused}`;
      },
    }),
    defineTool({
      ...TASK_TOOLS.run_task,
      effect: writes,
      async run({ id, test }) {
        if (test) return startTest(id);
        const queued = await runTaskNow(caller, { id });
        return `Queued run ${queued.id}. It starts as soon as its conversation is free.`;
      },
    }),
    ...(isUnattended ? [] : rerunTools(caller)),
    defineTool({ ...TASK_TOOLS.script_guide, effect: reads, run: async () => SCRIPT_GUIDE }),
    defineTool({
      ...TASK_TOOLS.list_channels,
      effect: reads,
      async run() {
        const { items } = await listChannels(owner, { limit: MOST_CHANNELS });
        const described = items.map(async ({ id, name, kind, addressed }) => {
          const places = addressed ? await listRecipients(owner, { id }) : undefined;
          const chats = places?.chats.map((chat) => ({ id: chat.id, name: chat.name, isGroup: chat.isGroup }));
          return { channelId: id, name, kind, users: places?.users, chats };
        });
        return JSON.stringify(await Promise.all(described));
      },
    }),
  ];
  return { tools: tools.map((tool) => ({ ...tool, isTrusted: true })) };
};
