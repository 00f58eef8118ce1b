import { creatingProcedure, workspaceProcedure } from "@/access/procedure";
import { forecastSchema } from "@/features/usage/schema";
import { byIdSchema } from "@/lib/schemas";
import { router } from "@/server/trpc";
import {
  bulkChangeSchema,
  deleteTaskSchema,
  listRevisionsSchema,
  listTasksSchema,
  newTaskSchema,
  resumeTaskSchema,
  revisionSchema,
  saveNotesSchema,
  testRunSchema,
  updateTaskSchema,
} from "./schema";
import { getTaskBudget } from "./server/budget";
import { changeTasks } from "./server/bulk";
import { deleteTask, pauseTask, resumeTask, runTaskNow, takeOverTask, updateTask } from "./server/change";
import { createTask } from "./server/create";
import { getForecast } from "./server/forecast";
import { getNotes, saveNotes } from "./server/notes";
import { getTask, listTasks } from "./server/read";
import { getRevision, listRevisions, restoreRevision } from "./server/revisions";
import { previewTakeOver } from "./server/take-over";
import { getTestRun, startTestRun } from "./server/test-run";
import { createTriggerUrl, getTriggerUrl, revokeTriggerUrl } from "./server/trigger-url";

export const tasksRouter = router({
  list: workspaceProcedure.input(listTasksSchema).query(({ ctx, input }) => listTasks(ctx.actor, input)),
  get: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getTask(ctx.actor, input)),
  create: creatingProcedure.input(newTaskSchema).mutation(({ ctx, input }) => createTask(ctx.actor, input)),
  update: workspaceProcedure.input(updateTaskSchema).mutation(({ ctx, input }) => updateTask(ctx.actor, input)),
  pause: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => pauseTask(ctx.actor, input)),
  delete: workspaceProcedure.input(deleteTaskSchema).mutation(({ ctx, input }) => deleteTask(ctx.actor, input)),
  resume: workspaceProcedure.input(resumeTaskSchema).mutation(({ ctx, input }) => resumeTask(ctx.actor, input)),
  takeOverPreview: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => previewTakeOver(ctx.actor, input)),
  takeOver: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => takeOverTask(ctx.actor, input)),
  bulk: workspaceProcedure.input(bulkChangeSchema).mutation(({ ctx, input }) => changeTasks(ctx.actor, input)),
  notes: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getNotes(ctx.actor, input)),
  saveNotes: workspaceProcedure.input(saveNotesSchema).mutation(({ ctx, input }) => saveNotes(ctx.actor, input)),
  revisions: workspaceProcedure.input(listRevisionsSchema).query(({ ctx, input }) => listRevisions(ctx.actor, input)),
  revision: workspaceProcedure.input(revisionSchema).query(({ ctx, input }) => getRevision(ctx.actor, input)),
  restore: workspaceProcedure.input(revisionSchema).mutation(({ ctx, input }) => restoreRevision(ctx.actor, input)),
  test: creatingProcedure.input(testRunSchema).mutation(({ ctx, input }) => startTestRun(ctx.actor, input)),
  testRun: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getTestRun(ctx.actor, input)),
  trigger: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getTriggerUrl(ctx.actor, input)),
  createTrigger: creatingProcedure.input(byIdSchema).mutation(({ ctx, input }) => createTriggerUrl(ctx.actor, input)),
  revokeTrigger: workspaceProcedure.input(byIdSchema).mutation(({ ctx, input }) => revokeTriggerUrl(ctx.actor, input)),
  run: creatingProcedure.input(byIdSchema).mutation(({ ctx, input }) => runTaskNow(ctx.actor, input)),
  budget: workspaceProcedure.input(byIdSchema).query(({ ctx, input }) => getTaskBudget(ctx.actor, input)),
  forecast: workspaceProcedure.input(forecastSchema).query(({ ctx, input }) => getForecast(ctx.actor, input)),
});
