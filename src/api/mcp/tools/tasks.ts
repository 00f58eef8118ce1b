import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { inOwnZone } from "@/features/schedules/rules";
import { previewRequestSchema } from "@/features/schedules/schema";
import {
  deleteTaskSchema,
  listTasksSchema,
  newTaskSchema,
  type TaskView,
  updateTaskSchema,
} from "@/features/tasks/schema";
import { deleteTask, updateTask } from "@/features/tasks/server/change";
import { createTask } from "@/features/tasks/server/create";
import { getTask, listTasks } from "@/features/tasks/server/read";
import { SCRIPT_LANGUAGE_GUIDE } from "@/features/tasks/server/script-guide";
import { listScriptTools } from "@/features/tasks/server/script-tools";
import { TASK_DEFAULTS } from "@/features/tasks/settings";
import { previewInWorkspace } from "@/features/workdays/server/workdays";
import { pick } from "@/lib/objects";
import { byIdSchema } from "@/lib/schemas";
import { schemaOf } from "../listing";
import { asJson, asText, pageFields } from "../results";
import { type McpTool, mcpTool } from "../tool";

const DEFAULTS: Record<string, unknown> = {
  ...TASK_DEFAULTS,
  isHeartbeat: false,
  willRelearn: false,
  follows: [],
  followers: [],
};

const CREATE = `Schedules a task. With type "agent" (the default) an agent carries out the prompt, knowing nothing of \
this chat. With "text" the prompt is posted as written. Results go to the user's inbox, and to deliverTo. Leave timezone \
out to use the user's, and write dates as local time, like 2030-01-31T08:00. Read get_task_help before using script or \
a field that is not described here.`;

function briefly({ id, name, type, status, statusReason, schedule, nextRunAt, owner, recentRuns }: TaskView): object {
  const lastRun = recentRuns[0] && pick(recentRuns[0], ["id", "status", "scheduledFor", "reason"]);
  return { id, name, type, status, statusReason, schedule, nextRunAt, owner: owner.name, lastRun };
}

function inFull({ recentRuns, ...task }: TaskView): object {
  const stated = Object.entries(task).filter(([name, value]) => !isDeepStrictEqual(value, DEFAULTS[name]));
  return {
    ...Object.fromEntries(stated),
    recentRuns: recentRuns.map((run) => pick(run, ["id", "status", "scheduledFor", "reason"])),
  };
}

export const taskTools: McpTool[] = [
  mcpTool({
    name: "list_tasks",
    description: 'Lists tasks. owner may be "me". For more, pass nextCursor as cursor.',
    effect: "read",
    input: listTasksSchema.extend(pageFields),
    async run(caller, input) {
      const { items, nextCursor } = await listTasks(caller, input);
      return asJson({ items: items.map(briefly), nextCursor });
    },
  }),
  mcpTool({
    name: "get_task",
    description: "Gives a task's settings, except those at their defaults, and its last runs.",
    effect: "read",
    input: byIdSchema,
    run: async (caller, input) => asJson(inFull(await getTask(caller, input))),
  }),
  mcpTool({
    name: "create_task",
    description: CREATE,
    effect: "add",
    input: newTaskSchema,
    detailed: ["schedule", "type", "deliverTo", "quiet"],
    run: async (caller, { schedule, ...input }) =>
      asJson(inFull(await createTask(caller, { ...input, schedule: inOwnZone(schedule, caller) }))),
  }),
  mcpTool({
    name: "update_task",
    description: "Replaces the fields given, each whole and as in create_task. enabled pauses or resumes the task.",
    effect: "change",
    input: updateTaskSchema,
    detailed: [],
    run: async (caller, { schedule, ...input }) =>
      asJson(inFull(await updateTask(caller, { ...input, schedule: schedule && inOwnZone(schedule, caller) }))),
  }),
  mcpTool({
    name: "delete_task",
    description: "Deletes a task for good, and pauses those that run after it.",
    effect: "change",
    input: deleteTaskSchema,
    detailed: [],
    async run(caller, input) {
      const { id, name, followers } = await deleteTask(caller, input);
      return asJson({ deleted: { id, name }, pausedFollowers: followers });
    },
  }),
  mcpTool({
    name: "preview_schedule",
    description: "Lists the next times of a schedule, given as in create_task or get_task.",
    effect: "read",
    input: previewRequestSchema,
    detailed: [],
    run: async (caller, { schedule, ...input }) =>
      asJson(await previewInWorkspace(caller, { ...input, schedule: inOwnZone(schedule, caller) })),
  }),
  mcpTool({
    name: "get_task_help",
    description: "Explains every field of a task, or how to write a script that runs in place of the model, for free.",
    effect: "read",
    input: z.object({ topic: z.enum(["fields", "script"]), agentId: newTaskSchema.shape.agentId }),
    async run(caller, { topic, agentId }) {
      if (topic === "fields") {
        const { properties } = schemaOf(updateTaskSchema);
        return asText(JSON.stringify({ fields: properties, defaults: TASK_DEFAULTS }));
      }
      const { items } = await listScriptTools(caller, { agentId });
      const lines = items.map(({ name, description, parameters }) => {
        const fields = parameters.map((field) => `${field.name}${field.isRequired ? "" : "?"}: ${field.type}`);
        return `tools.${name}({ ${fields.join(", ")} }): ${description}`;
      });
      return asText(`${SCRIPT_LANGUAGE_GUIDE}\n\nIts tools:\n${lines.join("\n")}`);
    },
  }),
];
