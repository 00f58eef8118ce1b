// Fills a database faster than the services could, with copies of tasks that the services made.
import pg from "pg";
import type { Actor } from "@/access/actor";
import type { NewTask } from "@/features/tasks/schema";
import { createTask } from "@/features/tasks/server/create";
import { db } from "@/server/database/client";
import { COPY_TASK } from "../tests/support/crowd";
import { type Install, momentWhen, sleepUntil } from "./rig";

const ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Shanghai", "Australia/Sydney"];
const DAYS = ["*", "1-5"];

/** Daily and weekday cron tasks in five zones. None is due for hours, unless it is brought forward. */
export async function addTasks(owner: Actor, count: number, fields: Partial<NewTask> = {}): Promise<void> {
  const later = new Date(Date.now() + 6 * 3_600_000);
  const schedules = ZONES.flatMap((timezone) => {
    const hour = Number(later.toLocaleString("en-GB", { timeZone: timezone, hour: "numeric" }));
    return DAYS.map((days) => ({ kind: "cron" as const, cron: `0 ${hour} * * ${days}`, timezone }));
  });
  for (const schedule of schedules) {
    const task = { name: "Stand-up", type: "text", prompt: "Stand-up starts in ten minutes.", schedule } as const;
    const { id } = await createTask(owner, { ...task, ...fields });
    await db().$executeRawUnsafe(COPY_TASK, id, count / schedules.length - 1);
  }
}

/** So that a server doesn't index the fill for search while something else is timed. */
export const skipIndexing = (): Promise<unknown> => db().$executeRaw`TRUNCATE search_queue`;

/** Every row that a text task's run leaves, for the tasks that `where` picks. `due` is an SQL expression. */
export const writeRuns = (where: string, due: string): string => `
  WITH fired AS (
    UPDATE tasks SET next_run_at = next_run_at + '1 day', started_count = started_count + 1 WHERE ${where}
    RETURNING *, gen_random_uuid() AS run_id, gen_random_uuid() AS opened_id, ${due} AS due
  ), opened AS (
    INSERT INTO conversations (id, workspace_id, agent_id, creator_id, title, created_at, last_message_at)
    SELECT opened_id, workspace_id, agent_id, owner_id, name, due, due FROM fired
  ), recorded AS (
    INSERT INTO runs (id, workspace_id, owner_id, task_id, task_name, conversation_id, agent_id, origin, type, status,
                      scheduled_for, started_at, finished_at, output, save_to_inbox, reviewed, dedupe_key, when_busy,
                      timeout_seconds, revision, input_tokens, output_tokens, cached_input_tokens, cost_usd, cache_saving_usd)
    SELECT run_id, workspace_id, owner_id, id, name, opened_id, agent_id, 'scheduled', type, 'succeeded',
           due, due, due, prompt, true, true, 'fire:' || (extract(epoch FROM due) * 1000)::bigint, 'replace',
           timeout_seconds, revision, 0, 0, 0, 0, 0
    FROM fired
  ), posted AS (
    INSERT INTO messages (id, conversation_id, run_id, role, text, created_at)
    SELECT gen_random_uuid(), opened_id, run_id, 'assistant', prompt, due FROM fired
  )
  INSERT INTO inbox_items (id, workspace_id, user_id, kind, run_id, created_at)
  SELECT gen_random_uuid(), workspace_id, owner_id, 'result', run_id, due FROM fired`;

/** How long after `due` the last of `expected` runs had been stored. Throws unless every one succeeded. */
export async function timeToLastResult({ url }: Install, due: Date, expected: number): Promise<number> {
  const watcher = new pg.Client(url);
  await watcher.connect();
  try {
    await sleepUntil(due);
    const text = `SELECT (SELECT min(next_run_at) FROM tasks WHERE status = 'active') > $1
                     AND (SELECT task_id FROM runs WHERE finished_at IS NULL ORDER BY task_id LIMIT 1) IS NULL AS done`;
    const end = await momentWhen(async () => (await watcher.query({ name: "done", text, values: [due] })).rows[0].done);
    const { rows } = await watcher.query("SELECT status, count(*)::int FROM runs GROUP BY 1");
    if (rows.length !== 1 || rows[0].status !== "succeeded" || rows[0].count !== expected)
      throw new Error(`Expected ${expected} runs that succeeded, and found ${JSON.stringify(rows)}.`);
    return end - +due;
  } finally {
    await watcher.end();
  }
}
