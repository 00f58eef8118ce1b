import { diffArrays } from "diff";
import { briefOf, closedCount, isOpen, type Plan } from "./plan";
import type { Brief, PlanView, Subtask, SubtaskView } from "./schema";

const keysOf = (subtasks: Subtask[]): string[] => subtasks.map(({ key }) => key);

function ifEdited(before: Brief, after: Brief): Brief | null {
  return JSON.stringify(briefOf(before)) === JSON.stringify(briefOf(after)) ? null : briefOf(before);
}

/** The plan as people see it, with what its revision changed. */
export function toPlanView(plan: Plan): PlanView {
  const { id, conversationId, version, approved, askerId, state, outcome, subtasks, writes } = plan;
  const before = (isOpen(plan) && !approved && plan.previous) || plan;
  const shifted = diffArrays(keysOf(before.subtasks), keysOf(subtasks)).flatMap((part) =>
    part.added ? part.value : [],
  );

  function toSubtaskView(subtask: Subtask): SubtaskView {
    const earlier = before.subtasks.find(({ key }) => key === subtask.key);
    if (!earlier) return { ...subtask, change: "added", was: null };
    const was = ifEdited(earlier, subtask);
    if (was) return { ...subtask, change: "edited", was };
    return { ...subtask, change: shifted.includes(subtask.key) ? "moved" : null, was };
  }

  return {
    ...{ id, conversationId, version, approved, askerId, state, ...briefOf(plan), outcome, writes },
    subtasks: subtasks.map(toSubtaskView),
    progress: closedCount(subtasks) / subtasks.length,
    was: ifEdited(before, plan),
    removed: before.subtasks.filter(({ key }) => !keysOf(subtasks).includes(key)),
  };
}
