import { readsResultSql } from "@/access/results";
import { Prisma } from "@/generated/prisma/client";

// The parts of SQL that `begin` and `finish` share with the fast path for text.

export type Columns = Record<string, Prisma.Sql>;

export const namesOf = (columns: Columns): Prisma.Sql => Prisma.raw(Object.keys(columns).join(", "));

export function selecting(columns: Columns): Prisma.Sql {
  return Prisma.join(Object.entries(columns).map(([name, value]) => Prisma.sql`${value} AS ${Prisma.raw(name)}`));
}

/** What a run copies from `task` as it starts, so that an edit leaves a started run alone. */
export const TASK_SETTINGS = {
  agent_id: Prisma.sql`task.agent_id`,
  timeout_seconds: Prisma.sql`task.timeout_seconds`,
  save_to_inbox: Prisma.sql`task.save_to_inbox`,
  deliver_to: Prisma.sql`task.deliver_to`,
  rules: Prisma.sql`task.run_rules`,
  visible_to_workspace: Prisma.sql`coalesce(task.visible_to_workspace, false)`,
  revision: Prisma.sql`task.revision`,
  private_data: Prisma.sql`task.private_data`,
} satisfies Columns;

/** Whether one more scheduled run of `task` reaches its schedule's count. */
export const IS_LAST_RUN = Prisma.sql`coalesce(jsonb_typeof(task.schedule #> '{end,count}') = 'number'
  AND task.schedule #> '{end,count}' <= to_jsonb(task.started_count + 1), false)`;

/** Opens a conversation for each row of `opening`: a started run, with its task's `topic_id` and `name`. */
export const OPEN_CONVERSATIONS = Prisma.sql`
  opened AS (
    INSERT INTO conversations (id, workspace_id, agent_id, topic_id, creator_id, title, created_at, last_message_at,
                               private_data, sandbox_task_id, sandbox_conversation_id)
    SELECT conversation_id, workspace_id, agent_id, topic_id, owner_id, name, started_at, started_at, private_data,
           CASE WHEN type = 'agent' AND topic_id IS NULL THEN task_id END, sandbox_conversation_id
    FROM opening
  )`;

/** Whether an ended run has something to tell. */
export const HAS_RESULT = Prisma.sql`status = 'succeeded' AND NOT quiet`;

/** Posts the last message and files the result of each row of `ended`: a run, with its `message` and `message_id`. */
export const PUBLISH = Prisma.sql`
  posted AS (
    INSERT INTO messages (id, conversation_id, run_id, role, text, created_at)
    SELECT message_id, conversation_id, id, 'assistant', message, finished_at FROM ended
    WHERE message IS NOT NULL AND conversation_id IS NOT NULL ORDER BY message_id
  ), filed AS (
    INSERT INTO inbox_items (id, workspace_id, user_id, kind, run_id, created_at)
    SELECT message_id, workspace_id, owner_id, 'result', id, finished_at FROM ended
    WHERE ${HAS_RESULT} AND save_to_inbox
      -- An owner who has left has no inbox, which must not fail the run.
      AND EXISTS (SELECT FROM members WHERE workspace_id = ended.workspace_id AND user_id = ended.owner_id)
  ), watched AS (
    INSERT INTO inbox_items (id, workspace_id, user_id, kind, run_id, created_at)
    SELECT gen_random_uuid(), runs.workspace_id, watcher.user_id, 'result', runs.id, runs.finished_at
    FROM (
      -- The offset keeps the joins below from being made for runs that nobody watches.
      SELECT * FROM ended WHERE ${HAS_RESULT} AND save_to_inbox
        AND EXISTS (SELECT FROM task_people WHERE task_id = ended.task_id AND duty = 'watcher') OFFSET 0
    ) runs
    JOIN task_people watcher ON watcher.task_id = runs.task_id AND duty = 'watcher' AND watcher.user_id <> runs.owner_id
    JOIN tasks task ON task.id = watcher.task_id
    LEFT JOIN conversations place ON place.id = runs.conversation_id
    WHERE ${readsResultSql(Prisma.sql`watcher.user_id`)}
  )`;
