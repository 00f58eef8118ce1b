import type { WorkCalendar } from "@/features/schedules/schema";
import type { Capacity } from "../rules";
import type { Entry } from "../schema";

/** The most tasks that one answer looks at for runs, and again for fires to come. */
export const MAX_TASKS = 2000;

/** Whose days to read. Day n is [edges[n], edges[n + 1]). */
export type Scope = { workspaceId: string; edges: number[]; listUpTo: number; calendar: WorkCalendar };

/** One task's runs, or its fires to come, on one day. Runs are counted only until it is clear that they fold. */
export type Group = {
  taskId: string;
  day: number;
  count: number;
  first: number;
  /** It holds a failure, or a one-off to come. */
  standsOut: boolean;
  upcoming?: { last: number; earliest: number[] };
};

export type Found = { groups: Group[]; isPartial: boolean };

/** An entry without its task. `tag` tells it from the task's others. */
export type Occurrence = Omit<Entry, "id" | "task" | "first" | "last"> & { tag: string; first: number; last: number };

/** What stands out comes first, then rare tasks by time, so that a crowd of frequent ones hides neither. */
export function rank(groups: Group[], listUpTo: number): Group[] {
  const timeOf = ({ count, first }: Group): number => (count > listUpTo ? Number.MAX_SAFE_INTEGER : first);
  return groups.toSorted(
    (a, b) =>
      Number(b.standsOut) - Number(a.standsOut) ||
      timeOf(a) - timeOf(b) ||
      (a.taskId < b.taskId ? -1 : Number(a.taskId > b.taskId)),
  );
}

export function entryCount({ count }: Group, listUpTo: number): number {
  return count > listUpTo ? 1 : count;
}

export function fit(ranked: Group[], { listUpTo, singles, folds }: Capacity): Group[] {
  const left = { singles, folds };
  return ranked.filter((group) => {
    const kind = group.count > listUpTo ? "folds" : "singles";
    const size = entryCount(group, listUpTo);
    if (size > left[kind]) return false;
    left[kind] -= size;
    return true;
  });
}
