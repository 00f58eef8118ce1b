import { readSchedule, runLimit, type Tally, tallyFires } from "@/features/schedules/rules";
import { DAY } from "@/lib/time/wall-time";
import { db } from "@/server/database/client";
import { pacer } from "@/server/slices";
import { type Found, type Group, MAX_TASKS, type Occurrence, type Scope } from "./groups";

/** A task that ends after N runs has to be followed from today to the days on show. This caps the days followed. */
const MAX_DAYS_FOLLOWED = 200_000;

type ActiveTask = {
  id: string;
  schedule: Partial<{ kind: string; end: unknown }> | null;
  anchor: number;
  next: number;
  spent: number;
};

function activeTasks(workspaceId: string, start: Date, end: Date): Promise<ActiveTask[]> {
  return db().$queryRaw`
    SELECT id, schedule, (extract(epoch FROM anchor_at) * 1000)::float8 AS anchor,
           (extract(epoch FROM next_run_at) * 1000)::float8 AS next,
           -- A claimed fire is about to use up a run.
           started_count + CASE WHEN schedule #> '{end,count}' IS NULL THEN 0 ELSE (
             SELECT count(*)::int FROM runs
             WHERE task_id = task.id AND finished_at IS NULL AND status = 'claimed' AND origin = 'scheduled'
           ) END AS spent
    FROM (
      SELECT id, schedule, anchor_at, next_run_at, started_count FROM tasks
      WHERE workspace_id = ${workspaceId}::uuid AND status = 'active' AND next_run_at < ${end}
        AND (next_run_at >= ${start} OR schedule ->> 'kind' <> 'once')
      ORDER BY created_at DESC, id DESC LIMIT ${MAX_TASKS + 1}
    ) task`;
}

export async function findUpcoming({ workspaceId, edges, listUpTo, calendar }: Scope, now: Date): Promise<Found> {
  const [start, end] = [Math.min(...edges), Math.max(...edges)];
  if (end <= +now) return { groups: [], isPartial: false };
  const tasks = await activeTasks(workspaceId, new Date(start), new Date(end));
  const found: Found = { groups: [], isPartial: tasks.length > MAX_TASKS };
  let daysFollowed = 0;

  function talliesOf(task: ActiveTask): Tally[] {
    const schedule = readSchedule(task.schedule);
    if (!schedule) return [];
    const runsLeft = (runLimit(schedule) ?? Infinity) - task.spent;
    if (Number.isFinite(runsLeft)) {
      const days = Math.min(runsLeft, Math.max(0, start - +now) / DAY);
      if (daysFollowed + days > MAX_DAYS_FOLLOWED) {
        found.isPartial = true;
        return [];
      }
      daysFollowed += days;
    }
    const after = new Date(Math.max(+now, task.next - 1));
    return tallyFires(schedule, { after, anchor: new Date(task.anchor), edges, runsLeft, keep: listUpTo, calendar });
  }

  // Many tasks share a few schedules, so each is worked out once.
  const known = new Map<string, Tally[]>();
  const pace = pacer();
  for (const task of tasks.slice(0, MAX_TASKS).sort((a, b) => (a.id < b.id ? -1 : 1))) {
    const { kind, end: ending } = task.schedule ?? {};
    const timing = JSON.stringify([task.schedule, task.next, kind === "interval" && task.anchor, ending && task.spent]);
    const tallies = known.get(timing) ?? talliesOf(task);
    known.set(timing, tallies);
    await pace();
    for (const tally of tallies) {
      const { period: day, count, first } = tally;
      found.groups.push({ taskId: task.id, day, count, first, standsOut: kind === "once", upcoming: tally });
    }
  }
  return found;
}

export function upcomingOccurrences(
  { count, first, day, upcoming }: Group,
  { edges, listUpTo }: Scope,
): Occurrence[] | undefined {
  if (!upcoming) return undefined;
  const toCome = { runId: null, catchUp: null, status: null, failures: 0, isMixed: false };
  if (count > listUpTo) return [{ ...toCome, tag: `fires-${edges[day]}`, first, last: upcoming.last, count }];
  return upcoming.earliest.map((at) => ({ ...toCome, tag: String(at), first: at, last: at, count: 1 }));
}
