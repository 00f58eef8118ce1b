import { type Actor, authorize } from "@/access/actor";
import { translate } from "@/i18n/messages";
import { AppError } from "@/lib/errors";
import type { BulkChange, BulkResult, TaskStatus } from "../schema";
import { actionFor, changeTask, type TaskChange } from "./actions";

/** Null if the task changed, and otherwise why it did not. */
async function attempt(actor: Actor, change: TaskChange, id: string, now: Date): Promise<string | null> {
  try {
    const { before, after } = await changeTask(actor, id, change, now);
    return after === before ? translate(actor.locale, `tasks.bulk.already.${before.status as TaskStatus}`) : null;
  } catch (error) {
    if (error instanceof AppError) return translate(actor.locale, error.key, error.values);
    throw error;
  }
}

/** Each task has its own transaction, so one refusal undoes nothing and fires are claimed in between. */
export async function changeTasks(actor: Actor, { ids, ...request }: BulkChange, now?: Date): Promise<BulkResult> {
  // A role that may not pause even its own tasks can do none of these.
  authorize(actor, "task:pause");
  const result: BulkResult = { changed: 0, unchanged: [] };
  for (const id of new Set(ids)) {
    const reason = await attempt(actor, actionFor(request), id, now ?? new Date());
    if (reason) result.unchanged.push({ id, reason });
    else result.changed += 1;
  }
  return result;
}
