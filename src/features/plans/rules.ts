import { briefOf, isOpen, type Plan } from "./plan";
import type { Brief, Outline, Subtask } from "./schema";

// How a plan may change. Nothing here reads a clock or a database.

/** A change that the rules don't allow. Its message is for the model. */
export class Refusal extends Error {}

/** Who writes a version, and whether it needs no approval. */
export type Drafting = { draftedIn: string | null; approved: boolean };

type Origin = Pick<Plan, "id" | "conversationId" | "askerId" | "runId"> & Drafting;

/** `latest` is the conversation's newest plan. */
export function newPlan(outline: Outline, origin: Origin, latest: Plan | null): Plan {
  const version = (latest?.version ?? 0) + 1;
  const subtasks = outline.subtasks.map((brief, place) => newSubtask(brief, version, place));
  return { ...briefOf(outline), ...origin, ...UNENDED, version, state: "todo", subtasks, writes: [] };
}

/** Makes an earlier plan the newest again, with its progress. */
export function reopened(plan: Plan, origin: Partial<Origin> & Drafting, latest: Plan | null): Plan {
  const state = plan.subtasks.every((subtask) => subtask.state === "todo") ? "todo" : "in_progress";
  return { ...plan, ...origin, ...UNENDED, version: (latest?.version ?? 0) + 1, state };
}

const UNENDED = { outcome: null, endedIn: null, resumedIn: null, previous: null, shown: null };

/** What to save so that `plan` becomes the current one. */
export function replacing(latest: Plan | null, plan: Plan): Plan[] {
  return latest && isOpen(latest) ? [{ ...latest, state: "abandoned" }, plan] : [plan];
}

export function newSubtask(brief: Brief, version: number, place: number): Subtask {
  return { ...briefOf(brief), key: `${version}.${place}`, state: "todo", outcome: null };
}

export function revised(plan: Plan, changes: Partial<Brief & Pick<Plan, "subtasks">>, drafting: Drafting): Plan {
  // Several calls in one run are one revision to the person who reads it.
  const isSameDraft = drafting.draftedIn !== null && drafting.draftedIn === plan.draftedIn && !plan.approved;
  const previous = isSameDraft ? plan.previous : { ...briefOf(plan), subtasks: plan.subtasks };
  const first = (changes.subtasks ?? plan.subtasks).find(isOpen);
  const subtasks = (changes.subtasks ?? plan.subtasks).map(
    (subtask): Subtask =>
      subtask.state === "in_progress" && subtask !== first ? { ...subtask, state: "todo" } : subtask,
  );
  return { ...plan, ...changes, ...drafting, subtasks, previous, shown: null, version: plan.version + 1 };
}

export function readsTheSame(one: Outline, other: Outline): boolean {
  const wording = (outline: Outline): string => JSON.stringify([outline, ...outline.subtasks].map(briefOf));
  return wording(one) === wording(other);
}

export function withAdded({ subtasks, version }: Plan, index: number, brief: Brief, limit: number): Subtask[] {
  checkCount(subtasks.length + 1, limit);
  if (index > subtasks.length) throw new Refusal(`To add a subtask at the end, use subtask_idx ${subtasks.length}.`);
  if (subtasks.slice(index).some(({ state }) => state === "done"))
    throw new Refusal("A subtask can't be added before one that is done.");
  return subtasks.toSpliced(index, 0, newSubtask(brief, version + 1, index));
}

export function withRewritten(plan: Plan, index: number, brief: Brief): Subtask[] {
  return plan.subtasks.with(index, { ...openSubtask(plan, index), ...briefOf(brief) });
}

export function without(plan: Plan, index: number): Subtask[] {
  openSubtask(plan, index);
  if (plan.subtasks.length === 1) throw new Refusal("A plan needs a subtask. To drop the plan, call finish_plan.");
  return plan.subtasks.toSpliced(index, 1);
}

/** Puts `open` where the open subtasks were, in order. Closed ones stay as they are. */
export function withOpenSubtasks({ subtasks }: Plan, open: Subtask[]): Subtask[] {
  const rest = [...open];
  return [...subtasks.flatMap((subtask) => (isOpen(subtask) ? rest.splice(0, 1) : subtask)), ...rest];
}

export function withSubtaskState(plan: Plan, index: number, state: "todo" | "in_progress" | "abandoned"): Plan {
  const subtask = state === "in_progress" ? firstOpenSubtask(plan, index) : openSubtask(plan, index);
  return { ...plan, state: "in_progress", subtasks: plan.subtasks.with(index, { ...subtask, state }) };
}

export function withSubtaskFinished(plan: Plan, index: number, outcome: string): Plan {
  const subtasks = plan.subtasks.with(index, { ...firstOpenSubtask(plan, index), state: "done", outcome });
  const finished: Plan = { ...plan, state: "in_progress", subtasks };
  const next = subtasks.findIndex(isOpen);
  return next < 0 ? finished : withSubtaskState(finished, next, "in_progress");
}

export function ended(plan: Plan, state: "done" | "abandoned", outcome: string | null, endedIn: string | null): Plan {
  const open = plan.subtasks.findIndex(isOpen);
  if (state === "done" && open >= 0) throw new Refusal(`Subtask ${open} is still open. Finish or abandon it first.`);
  return { ...plan, state, outcome, endedIn };
}

export function checkCount(count: number, limit: number): void {
  if (count > limit) throw new Refusal(`A plan can have at most ${limit} subtasks, not ${count}. Merge some.`);
}

export function subtaskAt({ subtasks }: Plan, index: number): Subtask {
  const subtask = subtasks[index];
  if (!subtask) throw new Refusal(`There is no subtask ${index}. They count from 0 to ${subtasks.length - 1}.`);
  return subtask;
}

function openSubtask(plan: Plan, index: number): Subtask {
  const subtask = subtaskAt(plan, index);
  if (!isOpen(subtask)) throw new Refusal(`Subtask ${index} is ${subtask.state}, so it can't be changed.`);
  return subtask;
}

/** Only the first open subtask may be worked on, which also keeps two from being in progress. */
function firstOpenSubtask(plan: Plan, index: number): Subtask {
  const subtask = openSubtask(plan, index);
  const first = plan.subtasks.findIndex(isOpen);
  if (first !== index) throw new Refusal(`Subtask ${first} comes first. Finish or abandon it.`);
  return subtask;
}
