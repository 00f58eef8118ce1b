// A database as version 0.1.0 leaves it after a year's work, built from that version's own migrations.
import type { PoolClient } from "pg";
import { knownMigrations, migrate } from "@/server/database/migrate";
import { hashToken } from "@/server/tokens";
import { root } from "../tests/support/programs";
import { OWNER } from "../tests/support/server";

const TASKS = 1000;
const AT_ONCE = 50_000;
/** Only the last run's answer has it. */
export const RARE_WORD = "quokka";

/** Ids that rise with `n`, as the product's do. */
const id = (kind: number, n = "0"): string =>
  `('0190000${kind}00007000' || '8000' || lpad(to_hex(${n}), 12, '0'))::uuid`;
const [WORKSPACE, USER, AGENT] = [id(0), id(1), id(2)];

const TEAM = `
  INSERT INTO workspaces (id, slug, name, task_count) VALUES (${WORKSPACE}, 'team', 'Team', ${TASKS});
  INSERT INTO users (id, email, name, timezone) VALUES (${USER}, '${OWNER.email}', 'Owner', 'UTC');
  INSERT INTO members (workspace_id, user_id, role) VALUES (${WORKSPACE}, ${USER}, 'owner');
  INSERT INTO api_keys (id, workspace_id, user_id, name, hash)
  VALUES (${id(3)}, ${WORKSPACE}, ${USER}, 'Key', '${hashToken(OWNER.key)}');
  INSERT INTO agents (id, workspace_id, name, plan_settings) VALUES (${AGENT}, ${WORKSPACE}, 'default', '{"enabled": true}');
  INSERT INTO tasks (id, workspace_id, owner_id, agent_id, name, type, prompt, schedule, anchor_at, next_run_at, status,
                     target_mode, grace_seconds, timeout_seconds, max_concurrency)
  SELECT ${id(4, "n")}, ${WORKSPACE}, ${USER}, ${AGENT}, 'Task ' || n, (CASE n % 2 WHEN 0 THEN 'agent' ELSE 'text' END)::task_type,
         'Report on the queue.', '{"kind": "interval", "everySeconds": 86400}', now(), now() + '1 day', 'active', 'new', 60, 120, 1
  FROM generate_series(0, ${TASKS - 1}) n`;

/** Half are an agent's, with three steps and a prompt. Of all, a tenth are quiet and one in fifty failed. */
const history = (from: number, to: number, total: number): string => `
  WITH fire AS (
    SELECT n, ${id(5, "n")} AS run_id, ${id(6, "n")} AS place_id, n % 2 = 0 AS is_agent, n % 10 = 0 AS quiet, n % 50 = 2 AS failed,
           date_trunc('day', now()) - (${total} - n) * interval '30 s' AS due,
           'The queue had ' || n || ' orders, and the oldest has waited ' || n % 97 || ' minutes. Reference ' || md5(n::text)
             || CASE WHEN n = ${total} THEN ' ${RARE_WORD}' ELSE '' END AS answer
    FROM generate_series(${from}, ${to}) n
  ), opened AS (
    INSERT INTO conversations (id, workspace_id, agent_id, creator_id, title, created_at, last_message_at)
    SELECT place_id, ${WORKSPACE}, ${AGENT}, ${USER}, 'Task ' || n % ${TASKS}, due, due FROM fire
  ), recorded AS (
    INSERT INTO runs (id, workspace_id, owner_id, task_id, task_name, conversation_id, agent_id, trigger, type, status,
                      reason, scheduled_for, started_at, finished_at, output, quiet, save_to_inbox, reviewed)
    SELECT run_id, ${WORKSPACE}, ${USER}, ${id(4, `n % ${TASKS}`)}, 'Task ' || n % ${TASKS}, place_id, ${AGENT}, 'scheduled',
           (CASE WHEN is_agent THEN 'agent' ELSE 'text' END)::task_type, (CASE WHEN failed THEN 'failed' ELSE 'succeeded' END)::run_status,
           CASE WHEN failed THEN '{"code": "modelRefused", "values": {"model": "m", "detail": "No"}}'::jsonb END,
           due, due, due, CASE WHEN NOT (failed OR quiet) THEN answer END, quiet, true, true
    FROM fire
  ), traced AS (
    INSERT INTO run_steps (run_id, index, kind, name, content, started_at, finished_at)
    SELECT run_id, index, (CASE index WHEN 1 THEN 'tool' ELSE 'model' END)::step_kind,
           CASE WHEN index <> 1 THEN 'model' WHEN n % 20 = 4 THEN 'sql_query' ELSE 'web_fetch' END,
           jsonb_build_object('text', answer, 'toolCalls', '[]'::jsonb), due, due
    FROM fire, generate_series(0, 2) index WHERE is_agent
  ), posted AS (
    INSERT INTO messages (id, conversation_id, run_id, role, text, created_at)
    SELECT ${id(7, "2 * n + turn")}, place_id, run_id, (CASE turn WHEN 0 THEN 'user' ELSE 'assistant' END)::message_role,
           CASE turn WHEN 0 THEN 'Report on the queue.' ELSE answer END, due
    FROM fire, generate_series(0, 1) turn WHERE is_agent OR turn = 1 ORDER BY n, turn
  )
  INSERT INTO inbox_items (id, workspace_id, user_id, kind, run_id, created_at)
  SELECT ${id(8, "n")}, ${WORKSPACE}, ${USER}, 'result', run_id, due FROM fire`;

export async function fillAsReleased(client: PoolClient, runs: number): Promise<void> {
  await migrate(
    client,
    root,
    knownMigrations(root).filter((name) => name < "2027"),
  );
  // Checking the foreign keys would double the time.
  await client.query(`${TEAM}; SET session_replication_role = replica`);
  for (let from = 1; from <= runs; from += AT_ONCE) {
    await client.query(history(from, Math.min(runs, from + AT_ONCE - 1), runs));
    await client.query("CHECKPOINT");
  }
  await client.query("VACUUM ANALYZE");
  await client.query("CHECKPOINT");
}
