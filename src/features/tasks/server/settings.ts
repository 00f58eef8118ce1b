import { isDeepStrictEqual } from "node:util";
import type { Actor } from "@/access/actor";
import { resolveDestination } from "@/features/channels/server/destinations";
import { serviceUrl } from "@/features/integrations/server/urls";
import type { RunRules } from "@/features/runs/run-rules";
import { readSchedule } from "@/features/schedules/rules";
import type { Budget } from "@/features/usage/budget";
import { Prisma, type Task } from "@/generated/prisma/client";
import type { Destination } from "@/lib/destination";
import type { Transaction } from "@/server/database/client";
import type { NewTask, Target, TaskSettings } from "../schema";

// Between a task's settings as the API has them and the columns that hold them.

type RuleSettings = Pick<TaskSettings, "quiet" | "precheck" | "success" | "maxRunTokens">;

export function settingsOf(task: Task): TaskSettings {
  const { name, type, prompt, agentId, saveToInbox, graceSeconds, timeoutSeconds, maxConcurrency } = task;
  const { quiet = false, precheck = null, success = null, maxRunTokens = null } = (task.runRules ?? {}) as RunRules;
  return {
    ...{ name, type, prompt, schedule: readSchedule(task.schedule), agentId, target: targetOf(task) },
    deliverTo: (Array.isArray(task.deliverTo) ? task.deliverTo : []) as Destination[],
    ...{ saveToInbox, graceSeconds, timeoutSeconds, maxConcurrency, quiet, precheck, success, maxRunTokens },
    budget: task.budget as Budget | null,
  };
}

function targetOf({ targetMode: mode, conversationId, topicId }: Task): Target {
  return mode === "new" ? { mode, ...(topicId && { topicId }) } : { mode, conversationId };
}

/** The rules that were given, tidied as they are to be stored. One that was left out stays out. */
export function tidyRules({
  quiet,
  precheck,
  success,
  maxRunTokens,
}: Pick<NewTask, keyof RuleSettings>): Partial<RuleSettings> {
  const tools = [...new Set(success?.tools)];
  const rule = { ...(tools.length > 0 && { tools }), ...(success?.sentence && { sentence: success.sentence }) };
  return given({
    quiet,
    maxRunTokens,
    precheck: precheck && {
      url: serviceUrl("precheck.url", precheck.url).href,
      runWhen: precheck.runWhen ?? "changed",
    },
    success: success && (Object.keys(rule).length > 0 ? rule : null),
  });
}

export function toRunRules({ quiet, precheck, success, maxRunTokens }: Partial<RuleSettings>): RunRules {
  return Object.fromEntries(Object.entries({ quiet, precheck, success, maxRunTokens }).filter(([, value]) => value));
}

/** One that the task already has is let through, so that a deleted channel blocks no other edit. */
export async function resolveDestinations(
  tx: Transaction,
  owner: Actor,
  wanted: Destination[],
  present: Destination[] = [],
): Promise<Destination[]> {
  const resolved: Destination[] = [];
  for (const [place, destination] of wanted.entries()) {
    const stored =
      present.find((kept) => isDeepStrictEqual(kept, given(destination))) ??
      (await resolveDestination(tx, owner, destination, `deliverTo.${place}`));
    if (!resolved.some((other) => isDeepStrictEqual(other, stored))) resolved.push(stored);
  }
  return resolved;
}

/** An empty value is stored as NULL, which is what the engine tests for. */
export function jsonColumn(value: object | null | undefined): Prisma.InputJsonValue | typeof Prisma.DbNull {
  return value && Object.keys(value).length > 0 ? value : Prisma.DbNull;
}

export function given<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<Fields>;
}

// PostgreSQL sorts a stored revision's keys by length, which is no order to read them in.
const SHOWN_FIRST: (keyof TaskSettings)[] = ["name", "prompt", "schedule"];

export function changedSettings(before: TaskSettings, after: TaskSettings): (keyof TaskSettings)[] {
  const keys = new Set([...SHOWN_FIRST, ...(Object.keys(before) as (keyof TaskSettings)[])]);
  return [...keys].filter((key) => !isDeepStrictEqual(before[key], after[key]));
}
