import type { Actor } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import { resolveAgentId } from "@/features/agents/server/agents";
import { normalizeSchedule } from "@/features/schedules/rules";
import type { Task } from "@/generated/prisma/client";
import { amendQueued } from "@/ledger/amend";
import type { LockedTx } from "@/ledger/lock";
import type { UpdateTask } from "../schema";
import { refusalZone } from "./fields";
import { revise } from "./record-revision";
import { changedSettings, given, jsonColumn, resolveDestinations, settingsOf, tidyRules, toRunRules } from "./settings";
import { changedTarget, checkTarget } from "./target";
import { reschedule } from "./transitions";

/** Applies and audits the fields that differ from what is stored. Returns the task that it was given if none does. */
export async function editTask(tx: LockedTx, actor: Actor, task: Task, input: UpdateTask, now: Date): Promise<Task> {
  const { edited, fields } = await editSettings(tx, actor, task, input);
  const { schedule } = input;
  const rescheduled = schedule
    ? await reschedule(tx, edited, normalizeSchedule(schedule, actor.timezone), refusalZone(actor, schedule), now)
    : edited;
  if (rescheduled !== edited) fields.push("schedule");

  // A completed task is not paused when it loses its target, so one that starts again may be without it.
  const startsAgain = task.status === "completed" && rescheduled.status === "active" && input.enabled !== false;
  if (startsAgain) await checkTarget(tx, rescheduled);
  if (fields.length === 0) return task;
  await recordAudit(tx, actor, "task.edited", [rescheduled], { fields });
  return revise(tx, actor, rescheduled, now);
}

async function editSettings(
  tx: LockedTx,
  actor: Actor,
  task: Task,
  input: UpdateTask,
): Promise<{ edited: Task; fields: string[] }> {
  const { name, type, prompt, saveToInbox, graceSeconds, timeoutSeconds, maxConcurrency, budget } = input;
  const agentId = input.agentId === undefined ? undefined : await resolveAgentId(tx, actor, input.agentId);
  const plain = given({ name, type, prompt, agentId, saveToInbox, graceSeconds, timeoutSeconds, maxConcurrency });
  const before = settingsOf(task);
  const deliverTo = input.deliverTo && (await resolveDestinations(tx, actor, input.deliverTo, before.deliverTo));
  const after = { ...before, ...plain, ...tidyRules(input), ...given({ deliverTo, budget }) };
  const settings: string[] = changedSettings(before, after);
  const target = input.target && (await changedTarget(tx, actor, task, input.target));
  const fields = target ? [...settings, "target"] : settings;
  if (fields.length === 0) return { edited: task, fields };

  const edited = await tx.task.update({
    where: { id: task.id },
    data: {
      ...plain,
      deliverTo: jsonColumn(after.deliverTo),
      runRules: jsonColumn(toRunRules(after)),
      budget: jsonColumn(after.budget),
      ...target,
    },
  });
  await amendQueued(
    tx,
    { id: task.id },
    { type: edited.type, taskName: edited.name, conversationId: edited.conversationId },
  );
  return { edited, fields };
}
