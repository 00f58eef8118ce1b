// SQL that fills a database faster than the services could.

/** Makes $2 copies of the task $1. */
export const COPY_TASK = `
  INSERT INTO tasks
  SELECT copy.* FROM tasks task, generate_series(1, $2::int) n,
    LATERAL jsonb_populate_record(task, jsonb_build_object(
      'id', overlay(overlay(md5(task.id::text || n) PLACING '4' FROM 13) PLACING '8' FROM 17)::uuid)) copy
  WHERE task.id = $1::uuid`;

/** Gives every minutely task a run that succeeded in each minute from $1 to $2. */
export const RECORD_MINUTELY_RUNS = `
  INSERT INTO runs (id, workspace_id, owner_id, task_id, task_name, origin, type, status, scheduled_for, finished_at)
  SELECT gen_random_uuid(), workspace_id, owner_id, id, name, 'scheduled', type, 'succeeded', due, due
  FROM generate_series($1::text::timestamptz, $2::text::timestamptz, '1 minute') due, tasks
  WHERE schedule ->> 'everySeconds' = '60'
  ORDER BY due`;
