import type { Run } from "@/generated/prisma/client";
import { db } from "@/server/database/client";
import { checkChains } from "./chains";
import { type Cause, countOutcomes, tally } from "./outcomes";
import type { Outside } from "./outside";
import { checkEvents } from "./people";
import { checkReruns } from "./reruns";
import { checkScripts, pathOf } from "./scripts";
import type { Plan, PlannedTask } from "./tasks";

export type Row = Omit<Run, "reason"> & {
  reason: { code?: string } | null;
  answers: number;
  items: number;
  deliveries: string[];
};

/** What the harness did, besides its faults. `events` has the two runs that were promised for each. */
type Done = Cause & { events: string[][]; outside: Outside };

const fireOf = (name: string, due: Date | number) => `${name} at ${new Date(due).toISOString()}`;

function readRuns(): Promise<Row[]> {
  return db().$queryRaw`
    SELECT id, task_id AS "taskId", task_name AS "taskName", origin::text, status::text, quiet, reason, made_by::text AS "madeBy",
           to_json(input_run_ids) AS "inputRunIds", conversation_id AS "conversationId",
           scheduled_for AS "scheduledFor", started_at AS "startedAt", finished_at AS "finishedAt",
           coalesce(answers, 0)::int AS answers, coalesce(items, 0)::int AS items, coalesce(deliveries, '[]') AS deliveries
    FROM runs
    LEFT JOIN (SELECT run_id AS id, count(*) AS answers FROM messages WHERE role = 'assistant' GROUP BY 1) a USING (id)
    LEFT JOIN (SELECT run_id AS id, count(*) AS items FROM inbox_items WHERE kind = 'result' GROUP BY 1) i USING (id)
    LEFT JOIN (SELECT run_id AS id, json_agg(status) AS deliveries FROM deliveries GROUP BY 1) d USING (id)
    ORDER BY started_at, finished_at`;
}

/** Every broken promise, and counts of what happened. Needs an open database. */
export async function check({ tasks, followers, reruns, triggers }: Plan, done: Done) {
  const { outside, events } = done;
  const all = await readRuns();
  const planned = new Map(tasks.map((task) => [task.id, task]));
  const fires = all.filter(({ taskId }) => planned.has(taskId));
  const triggered = all.filter(({ taskId }) => triggers.some((trigger) => trigger.taskId === taskId));
  return {
    faults: [
      ...checkRecords(tasks, fires),
      ...checkRuns(planned, fires, done),
      ...checkOutside(outside, all),
      ...(await checkScripts(tasks, new Set(outside.writes), done.hasClockMoved)),
      ...checkChains(followers, all),
      ...(await checkReruns(reruns)),
      ...(await checkEvents(triggers, events)),
    ],
    counts: {
      fires: tally([...tasks.flatMap(({ kind, dueTimes }) => dueTimes.map(() => kind)), ...events.map(() => "event")]),
      ...countOutcomes([...fires, ...triggered], done),
      otherRuns: tally(all.flatMap(({ origin }) => (["chain", "retry", "backfill"].includes(origin) ? origin : []))),
      madeBy: tally(fires.flatMap(({ madeBy }) => madeBy ?? [])),
      deliveries: tally(fires.flatMap(({ deliveries }) => deliveries)),
      calls: {
        "tool writes": outside.writes.length,
        "tool calls cut off": outside.cutOff.tool,
        "model calls cut off": outside.cutOff.model,
      },
    },
  };
}

function* checkRecords(tasks: PlannedTask[], fires: Row[]) {
  const due = new Set(tasks.flatMap(({ name, dueTimes }) => dueTimes.map((at) => fireOf(name, at))));
  const records = tally(fires.map((run) => fireOf(run.taskName, run.scheduledFor)));
  for (const fire of new Set([...due, ...Object.keys(records)])) {
    if (!due.has(fire)) yield `${fire} has a record and was not due`;
    else if (records[fire] !== 1) yield `${fire} has ${records[fire] ?? 0} records`;
  }
}

function checkRuns(planned: Map<string, PlannedTask>, fires: Row[], { outside, hasClockMoved }: Done) {
  const faults: string[] = [];
  const freeFrom = new Map<string, Date>();
  for (const run of fires) {
    const fault = (what: string) => faults.push(`${fireOf(run.taskName, run.scheduledFor)} ${what}`);
    if (!run.finishedAt) fault(`was left ${run.status}`);
    if (run.startedAt && run.startedAt < run.scheduledFor) fault("started early");
    if (run.finishedAt && run.finishedAt < run.startedAt) fault("ended before it started");
    // Two runs' times give their order only if one clock gave both.
    if (run.startedAt && run.conversationId && !hasClockMoved) {
      if (run.startedAt < freeFrom.get(run.conversationId)) fault("started beside another run in its conversation");
      freeFrom.set(run.conversationId, run.finishedAt);
    }
    if (run.status !== "succeeded") continue;

    if (run.answers !== 1) fault(`has ${run.answers} answers`);
    if (run.items !== 1) fault(`has ${run.items} inbox items`);
    if (run.deliveries.length !== Number(planned.get(run.taskId).isDelivered))
      fault(`has ${run.deliveries.length} deliveries`);
    for (const status of run.deliveries) {
      if (status === "pending") fault("was neither delivered nor given up");
      if (status === "sent" && !outside.received.has(run.id)) fault("is marked as sent, and never arrived");
    }
  }
  return faults;
}

/** What the world saw, whatever the records say. */
function* checkOutside({ writes, received }: Outside, runs: Row[]) {
  // Or a repeat under another spelling would pass for a new write.
  const paths = new Set(runs.map((run) => pathOf(run.taskName, run.scheduledFor)));
  for (const [url, times] of Object.entries(tally(writes))) {
    if (times > 1) yield `The tool call ${decodeURIComponent(url)} was made ${times} times`;
    if (!paths.has(url.replace(/\/[01]$/, ""))) yield `The tool call ${decodeURIComponent(url)} is no fire's`;
  }
  for (const { fire, due, at } of received.values()) if (at < due) yield `${fire} arrived ${due - at} ms early`;
  for (const [fire, times] of Object.entries(tally([...received.values()].map(({ fire }) => fire))))
    if (times > 1) yield `${fire} arrived from ${times} runs`;
}
