// The statements that fill a large workspace. They follow one template task for each schedule, and the members.

export const RARE_WORD = "zeppelin";
export const NEWCOMER = "newcomer@example.com";
const DAYS = 9;

const NOUNS = "ARRAY['Sales','Backup','Invoice','Deploy','Support','Stock','Payroll','Uptime','Résumé','销售','库存']";
const VERBS = "ARRAY['report','check','digest','reminder','review','watch','周报']";
const pick = (list: string): string => `(${list})[1 + n % cardinality(${list})]`;
const PROMPT = "Look at what changed since the last run, compare it with last week, and say what needs a person.";
const ANSWER =
  "Three changes shipped, and nothing is blocked. Revenue rose in every region, and one issue has waited three days.";

/** Ids rise with time, as real ones do. */
const ID_AT = `
  CREATE FUNCTION pg_temp.id_at(at timestamptz) RETURNS uuid LANGUAGE sql AS $$
    SELECT encode(overlay(uuid_send(gen_random_uuid())
                          PLACING substr(int8send((date_part('epoch', at) * 1000)::int8), 3) FROM 1), 'hex')::uuid $$`;

/** The owner has half of the tasks and the newcomer three. One in five reports in a topic, and one in three to a channel. */
const tasks = (count: number): string[] => [
  `CREATE TEMP TABLE known AS SELECT
     (SELECT id FROM workspaces) AS workspace, (SELECT id FROM agents) AS agent,
     (SELECT user_id FROM members WHERE role = 'owner') AS owner, (SELECT id FROM users WHERE email = '${NEWCOMER}') AS newcomer,
     ARRAY(SELECT id FROM users WHERE email LIKE 'member%') AS others, ARRAY(SELECT id FROM channels) AS channels,
     ARRAY(SELECT gen_random_uuid() FROM generate_series(1, 200)) AS topics, ARRAY(SELECT id FROM tasks) AS templates`,
  `INSERT INTO topics (id, workspace_id, owner_id, name)
   SELECT id, workspace, owner, ${pick(NOUNS)} || ' ' || n FROM known, unnest(topics) WITH ORDINALITY topic(id, n)`,
  `INSERT INTO topic_members (topic_id, workspace_id, user_id)
   SELECT topic, workspace, member FROM known, unnest(topics) topic, unnest(others || owner) member`,
  `INSERT INTO tasks (id, workspace_id, owner_id, agent_id, name, sort_name, type, prompt, schedule, anchor_at, next_run_at,
                      status, target_mode, topic_id, deliver_to, grace_seconds, timeout_seconds, max_concurrency, created_at,
                      started_count)
   SELECT pg_temp.id_at(made.at), workspace,
          CASE WHEN n IN (5001, 5002, 5003) THEN newcomer WHEN n % 2 = 0 THEN owner ELSE ${pick("others")} END,
          agent, made.name, lower(made.name), CASE WHEN random() < 0.7 THEN 'agent' ELSE 'text' END::task_type,
          made.name || '. ${PROMPT}' || CASE WHEN n IN (7, 77, 777) THEN ' ${RARE_WORD}' ELSE '' END,
          schedule, anchor_at, next_run_at,
          CASE WHEN n % 2003 = 0 THEN 'completed' WHEN n % 23 = 0 THEN 'paused' WHEN n % 101 = 0 THEN 'deleted'
               ELSE 'active' END::task_status,
          'new', CASE WHEN n % 5 = 0 THEN topics[1 + n / 5 % 200] END,
          CASE WHEN n % 3 = 0 THEN jsonb_build_array(jsonb_build_object('channelId', ${pick("channels")})) END,
          grace_seconds, timeout_seconds, max_concurrency, made.at, ${DAYS}
   FROM known, generate_series(1, ${count} - cardinality(templates)) n,
     LATERAL (SELECT now() - interval '400 days' + n * interval '300 days' / ${count} AS at,
                     ${pick(NOUNS)} || ' ' || ${pick(VERBS)} || ' ' || n AS name) made,
     LATERAL (SELECT * FROM tasks WHERE id = ${pick("templates")} OFFSET 0) template`,
  `INSERT INTO incidents (task_id, kind, owner_id, opened_at, summarised)
   SELECT id, 'failure', owner_id, now() - interval '2 days', true FROM tasks WHERE random() < 0.01`,
  // The first template is the task with a long history, all in one conversation.
  `UPDATE tasks SET name = 'Minutely check', type = 'agent', target_mode = 'fixed', conversation_id = gen_random_uuid(),
                    created_at = now() - interval '401 days', revision = 500,
                    deliver_to = jsonb_build_array(jsonb_build_object('channelId', channels[1]))
   FROM known WHERE id = templates[1]`,
  `INSERT INTO task_revisions (task_id, number, author_id, author_name, settings, created_at)
   SELECT task.id, n, task.owner_id, 'Owner', first.settings, task.created_at
   FROM known, tasks task, generate_series(1, task.revision) n, task_revisions first WHERE first.task_id = templates[1]
   ON CONFLICT DO NOTHING`,
];

/** Nine days of every task, the long history, and chats. */
const fires = (count: number): string => `
  CREATE TEMP TABLE fires AS
  SELECT pg_temp.id_at(at) AS id, *, coalesce(fixed_id, pg_temp.id_at(at)) AS place_id,
         CASE WHEN task_id IS NULL THEN 'chat' WHEN luck BETWEEN 0.5 AND 0.505 THEN 'manual' ELSE 'scheduled' END::run_origin AS origin,
         CASE WHEN luck < 0.00001 THEN 'cancelled' WHEN luck < 0.002 THEN 'skipped_busy'
              WHEN luck < 0.007 OR is_failing AND at > now() - interval '2 days' THEN 'failed'
              ELSE 'succeeded' END::run_status AS status,
         luck > 0.9 AND task_id IS NOT NULL AND type = 'agent' AS quiet
  FROM (
    SELECT *, random() AS luck FROM (
      SELECT id AS task_id, owner_id, name, type, topic_id, conversation_id AS fixed_id, deliver_to,
             id IN (SELECT task_id FROM incidents) AS is_failing,
             date_trunc('minute', now()) - day * interval '1 day' - (1 + abs(hashtext(name) % 1440)) * interval '1 minute' AS at
      FROM tasks, generate_series(0, ${DAYS - 1}) day WHERE conversation_id IS NULL
      UNION ALL
      SELECT id, owner_id, name, type, NULL, conversation_id, deliver_to, false, now() - n * interval '1 minute'
      FROM tasks, generate_series(1, ${count * 0.8 + DAYS}) n WHERE conversation_id IS NOT NULL
      UNION ALL
      SELECT NULL, CASE WHEN n % 2 = 0 THEN owner ELSE ${pick("others")} END, ${pick(NOUNS)} || ' question ' || n, 'agent',
             NULL, NULL, NULL, false, now() - n * interval '4 minutes'
      FROM known, generate_series(1, ${count * 0.2}) n
    ) due
  ) due ORDER BY at`;

const RUNS = [
  `INSERT INTO runs (id, workspace_id, owner_id, task_id, task_name, conversation_id, agent_id, origin, type, status, reason,
                     scheduled_for, started_at, finished_at, output, quiet, deliver_to, save_to_inbox, reviewed,
                     input_tokens, output_tokens, cost_usd)
   SELECT id, workspace, owner_id, task_id, CASE WHEN task_id IS NOT NULL THEN name END, place_id, agent, origin, type, status,
          CASE WHEN status = 'failed' THEN '{"code": "noModel"}'::jsonb END, at, at, at + interval '4 s',
          CASE WHEN status = 'succeeded' AND NOT quiet THEN '${ANSWER}' END, quiet, deliver_to, true, true,
          CASE type WHEN 'agent' THEN 1000 END, CASE type WHEN 'agent' THEN 100 END, CASE type WHEN 'agent' THEN 0.004 END
   FROM fires, known`,
  `INSERT INTO conversations (id, workspace_id, agent_id, creator_id, topic_id, title, created_at, last_message_at)
   SELECT place_id, workspace, agent, owner_id, topic_id, name, at, at FROM fires, known WHERE fixed_id IS NULL
   UNION ALL
   SELECT conversation_id, workspace_id, agent_id, owner_id, NULL, name, created_at, now() FROM tasks WHERE conversation_id IS NOT NULL`,
  `INSERT INTO messages (id, conversation_id, run_id, role, text, created_at, quiet)
   SELECT pg_temp.id_at(at), place_id, id, role::message_role, text, at, quiet
   FROM fires, (VALUES ('user', '${PROMPT}'), ('assistant', '${ANSWER}')) said(role, text)
   WHERE CASE role WHEN 'user' THEN type = 'agent' ELSE status = 'succeeded' END`,
  // Older traces have been removed by retention.
  `INSERT INTO run_steps (run_id, index, kind, name, content, started_at, finished_at)
   SELECT id, index, kind::step_kind, step.name, content::jsonb, at, at
   FROM fires, (VALUES
     (0, 'model', 'mock', '{"text": "", "toolCalls": [{"id": "a", "name": "list_tasks", "input": {}}]}'),
     (1, 'tool', 'list_tasks', '{"call": {"id": "a", "name": "list_tasks", "input": {}}, "result": {"text": "None.", "isError": false}}'),
     (2, 'model', 'mock', '{"text": "${ANSWER}", "toolCalls": []}')) step(index, kind, name, content)
   WHERE type = 'agent' AND at > now() - interval '3 days'`,
  `INSERT INTO approvals (id, run_id, step_index, tool, scope, input, decision, expires_at, created_at)
   SELECT id, id, 1, 'list_tasks', '', '{}', CASE WHEN at < now() - interval '2 hours' THEN 'approved'::decision END,
          at + interval '7 days', at
   FROM fires WHERE luck BETWEEN 0.6 AND 0.605 AND type = 'agent' AND task_id IS NOT NULL AND fixed_id IS NULL`,
  `UPDATE runs SET status = 'waiting', finished_at = NULL, output = NULL, available_at = expires_at
   FROM approvals WHERE run_id = runs.id AND decision IS NULL`,
  `INSERT INTO inbox_items (id, workspace_id, user_id, kind, run_id, task_id, reason, created_at, read_at)
   SELECT id, workspace, owner_id, CASE status WHEN 'failed' THEN 'alert' ELSE 'result' END::inbox_kind, id,
          CASE status WHEN 'failed' THEN task_id END, CASE status WHEN 'failed' THEN '{"code": "alertFailed"}'::jsonb END,
          at, CASE WHEN at < now() - interval '3 days' THEN at END
   FROM fires, known WHERE task_id IS NOT NULL AND (status = 'succeeded' AND NOT quiet OR status = 'failed' AND NOT is_failing)
     AND id NOT IN (SELECT run_id FROM approvals WHERE decision IS NULL)`,
  `INSERT INTO inbox_items (id, workspace_id, user_id, kind, run_id, approval_id, created_at, reviewed)
   SELECT pg_temp.id_at(created_at), workspace_id, owner_id, 'approval', run_id, approvals.id, created_at, true
   FROM approvals JOIN runs ON runs.id = run_id`,
  `INSERT INTO deliveries (id, workspace_id, kind, run_id, channel_id, lane, status, attempts, created_at, finished_at, reviewed)
   SELECT id, workspace, 'result', id, channel::uuid, channel, 'sent', 1, at, at, true
   FROM fires, known, LATERAL (SELECT deliver_to #>> '{0,channelId}' AS channel) first
   WHERE channel IS NOT NULL AND status = 'succeeded' AND NOT quiet`,
  `INSERT INTO usage_days (workspace_id, day, task_id, agent_id, user_id, calls, input_tokens, output_tokens, cost_usd,
                           unmetered_calls, unpriced_calls)
   SELECT workspace, at::date, coalesce(task_id, '00000000-0000-0000-0000-000000000000'), agent, owner_id,
          count(*), sum(2000 * luck), sum(200 * luck), sum(0.008 * luck), 0, 0
   FROM fires, known WHERE type = 'agent' GROUP BY 1, 2, 3, 4, 5 ORDER BY 2, random()`,
  `INSERT INTO spending (workspace_id, subject_id, day, tokens, usd)
   SELECT workspace_id, workspace_id, day, sum(input_tokens + output_tokens), sum(cost_usd) FROM usage_days GROUP BY 1, 2, 3`,
  `INSERT INTO ratings (run_id, user_id, workspace_id, task_id, thumb, comment, updated_at)
   SELECT id, owner_id, workspace, task_id, CASE WHEN luck < 0.315 THEN 'up' ELSE 'down' END::thumb, 'Shorter, please.', at
   FROM fires, known WHERE luck BETWEEN 0.3 AND 0.32 AND task_id IS NOT NULL`,
  `INSERT INTO audit_events (id, workspace_id, actor_id, actor_name, action, subject_id, subject_name, details, created_at)
   SELECT pg_temp.id_at(at), workspace_id, owner_id, 'Member', action, id, name, '{}', at
   FROM tasks, LATERAL (VALUES ('task.created', created_at), ('task.paused', created_at + '30 days')) done(action, at)
   ORDER BY at`,
];

/** About ten runs for each of `count` tasks, with all that they leave behind. */
export const historyOf = (count: number): string[] => [
  "SELECT setseed(0.5)",
  ID_AT,
  ...tasks(count),
  "ANALYZE known, tasks, incidents",
  fires(count),
  ...RUNS,
];
