import type { Precheck } from "@/features/runs/run-rules";
import type { Schedule } from "@/features/schedules/schema";
import { DAY, dateText } from "@/features/schedules/time/wall-time";
import { toWall } from "@/features/schedules/time/zones";
import {
  defaultDraft,
  fromDraft,
  proposedGraceSeconds,
  type ScheduleDraft,
  toDraft,
} from "@/features/schedules/ui/draft";
import { type NewTask, TASK_DEFAULTS, type Target, type TaskType, type TaskView } from "@/features/tasks/schema";
import type { RelativeStart } from "@/features/tasks/templates";
import type { Budget } from "@/features/usage/budget";
import { isReadable, parseAmount } from "@/features/usage/ui/budget-text";
import type { Destination } from "@/lib/destination";

/** What a new task starts from. `blanks` are the parts of the prompt that must be replaced before saving. */
export type TaskPreset = {
  name?: string;
  type?: TaskType;
  prompt?: string;
  agentId?: string;
  schedule?: Schedule;
  start?: RelativeStart;
  blanks?: string[];
};

export type FormRequest =
  | { kind: "new"; preset?: TaskPreset }
  | { kind: "edit"; task: TaskView; resumes?: boolean }
  | { kind: "duplicate"; task: TaskView };

export const LIMIT_FIELDS = ["maxConcurrency", "timeoutSeconds", "graceSeconds"] as const;
type LimitField = (typeof LIMIT_FIELDS)[number];

/** The dialog's controls as they stand. Numbers are kept as typed. */
export type TaskForm = {
  name: string;
  enabled: boolean;
  type: TaskType;
  prompt: string;
  agentId: string;
  /** A `channel` target that is not saved yet may name the topic whose chat it means. */
  target: Target | { mode: "channel"; conversationId?: null; topicId?: string | null };
  saveToInbox: boolean;
  deliverTo: Destination[];
  schedule: ScheduleDraft;
  quiet: boolean;
  /** With a blank address there is none. */
  precheck: Precheck;
  success: { tools: string; sentence: string };
  budget: Budget | null;
  maxRunTokens: string;
  maxConcurrency: string;
  timeoutSeconds: string;
  /** Null until touched, during which it follows the schedule. */
  graceSeconds: string | null;
};

const NO_PRECHECK: Precheck = { url: "", runWhen: "changed" };

function dateOf(day: RelativeStart["day"], today: Date): string {
  if (day !== "nextQuarter") return dateText(today.getTime() + { tomorrow: 1, inThreeDays: 3 }[day] * DAY);
  const quarter = Math.floor(today.getUTCMonth() / 3);
  return dateText(Date.UTC(today.getUTCFullYear(), (quarter + 1) * 3));
}

function presetDraft({ schedule, start }: TaskPreset, zone: string, now: Date): ScheduleDraft {
  if (schedule) return toDraft(schedule, zone, now);
  if (!start) return defaultDraft(zone, now);
  return {
    ...defaultDraft(zone, now),
    frequency: "once",
    date: dateOf(start.day, new Date(toWall(zone, now.getTime()))),
    time: start.time,
    ...(start.days && { repeats: true, everyDays: "1", ending: "count", count: String(start.days) }),
  };
}

export function newForm(preset: TaskPreset, zone: string, now: Date): TaskForm {
  const { name = "", type = "agent", prompt = "", agentId = "default" } = preset;
  return {
    name,
    enabled: true,
    type,
    prompt,
    agentId,
    target: { mode: "new" },
    saveToInbox: true,
    deliverTo: [],
    quiet: false,
    precheck: NO_PRECHECK,
    success: { tools: "", sentence: "" },
    budget: null,
    maxRunTokens: "",
    schedule: presetDraft(preset, zone, now),
    maxConcurrency: String(TASK_DEFAULTS.maxConcurrency),
    timeoutSeconds: String(TASK_DEFAULTS.timeoutSeconds),
    graceSeconds: null,
  };
}

export function formOf(task: TaskView, zone: string, now: Date): TaskForm {
  const schedule = task.schedule ? toDraft(task.schedule, zone, now) : defaultDraft(zone, now);
  return {
    name: task.name,
    // A completed task was never paused, so a new schedule should set it going again.
    enabled: task.status !== "paused",
    type: task.type,
    prompt: task.prompt,
    agentId: task.agentId,
    target: task.target,
    saveToInbox: task.saveToInbox,
    deliverTo: task.deliverTo,
    quiet: task.quiet,
    precheck: task.precheck ?? NO_PRECHECK,
    success: { tools: task.success?.tools?.join(", ") ?? "", sentence: task.success?.sentence ?? "" },
    budget: task.budget,
    maxRunTokens: String(task.maxRunTokens ?? ""),
    schedule,
    maxConcurrency: String(task.maxConcurrency),
    timeoutSeconds: String(task.timeoutSeconds),
    graceSeconds: task.graceSeconds === proposedGraceSeconds(schedule) ? null : String(task.graceSeconds),
  };
}

export function limitText(form: TaskForm, field: LimitField): string {
  return form[field] ?? String(proposedGraceSeconds(form.schedule));
}

/** Takes full-width digits and grouped thousands. Anything else that isn't a whole number is NaN. */
export function parseWhole(typed: string): number {
  const text = typed.normalize("NFKC").trim();
  return /^(\d+|\d{1,3}([, ]\d{3})+)$/.test(text) ? Number(text.replace(/\D/g, "")) : Number.NaN;
}

/** What the server could only refuse in words that mean nothing to someone filling in the form. */
export function firstGap(form: TaskForm): { field: string; kind: "conversation" | "wholeNumber" } | null {
  if (form.target.mode === "fixed" && !form.target.conversationId) return { field: "target", kind: "conversation" };
  if (!isReadable(form.budget)) return { field: "budget", kind: "wholeNumber" };
  if (Number.isNaN(toInput(form).maxRunTokens)) return { field: "maxRunTokens", kind: "wholeNumber" };
  const field = LIMIT_FIELDS.find((limit) => Number.isNaN(parseWhole(limitText(form, limit))));
  return field ? { field, kind: "wholeNumber" } : null;
}

export function toInput(form: TaskForm): Omit<NewTask, "id" | "version"> {
  const { name, enabled, type, prompt, agentId, target, saveToInbox, deliverTo, quiet, precheck, budget } = form;
  const tools = form.success.tools
    .normalize("NFKC")
    .split(/[\s,;、]+/)
    .filter(Boolean);
  return {
    name,
    enabled,
    type,
    prompt,
    agentId,
    target,
    saveToInbox,
    deliverTo,
    quiet,
    precheck: precheck.url.trim() ? precheck : null,
    success: { tools, sentence: form.success.sentence },
    budget,
    maxRunTokens: form.maxRunTokens.trim() ? parseAmount(form.maxRunTokens, "tokens") : null,
    schedule: fromDraft(form.schedule),
    maxConcurrency: parseWhole(form.maxConcurrency),
    timeoutSeconds: parseWhole(form.timeoutSeconds),
    graceSeconds: parseWhole(limitText(form, "graceSeconds")),
  };
}

/** Whether the task is in a topic that the viewer no longer is. */
export function hasLeftTopic(target: TaskForm["target"]): boolean {
  return target.mode === "new" && target.topicId === null;
}

/** The fields of `after` that differ from `before`. */
export function changes<Fields extends object>(before: Fields, after: Fields): Partial<Fields> {
  const changed = Object.entries(after).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key as keyof Fields]),
  );
  return Object.fromEntries(changed) as Partial<Fields>;
}
