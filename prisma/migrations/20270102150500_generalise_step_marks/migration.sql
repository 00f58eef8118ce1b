-- The step loop now reads these marks under names of its own. Only runs that are still open are ever asked for them.
UPDATE run_steps SET content = (content #- '{result,beginsSubtask}') || '{"resetsLimits": true}'
WHERE run_id IN (SELECT id FROM runs WHERE finished_at IS NULL)
  AND kind = 'tool' AND content #> '{result,beginsSubtask}' = 'true';

-- Until now, only an unfinished plan sent an answer back to the model.
UPDATE run_steps
SET content = content || jsonb_build_object('feedback', '[The plan is not finished. Don''t answer this: carry on with tool calls.]')
WHERE run_id IN (SELECT id FROM runs WHERE finished_at IS NULL)
  AND kind = 'model' AND content -> 'toolCalls' = '[]' AND content -> 'markup' IS NULL AND content -> 'awaitsCheck' IS NULL;
