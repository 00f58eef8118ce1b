-- They would slow the updates that follow. `run_origins`, which would rebuild them anyway, makes them again.
DROP INDEX "runs_unpruned", "runs_task_id_scheduled_for_id_idx", "runs_workspace_id_scheduled_for_id_idx", "runs_workspace_id_status_scheduled_for_id_idx", "runs_conversation_id_status_idx";

-- AlterTable
ALTER TABLE "channels" ADD COLUMN     "last_error_delivery_id" UUID;

-- What a model or a service said moves from a reason's values to its quote, or goes if it may not be kept.
CREATE FUNCTION with_quote_apart(reason jsonb, keep boolean) RETURNS jsonb LANGUAGE sql AS $$
  SELECT (reason #- '{values,detail}' #- '{values,private}' #- ARRAY['values', made_up])
         || CASE WHEN keep AND quote <> '' THEN jsonb_build_object('quote', quote) ELSE '{}' END
  FROM (SELECT CASE WHEN reason ->> 'code' = 'loop' THEN 'tool' ELSE 'detail' END AS made_up) name,
       coalesce(reason #>> '{values,private}', reason #>> ARRAY['values', made_up]) AS quote
$$;

UPDATE runs SET reason = with_quote_apart(reason, conversation_id IS NOT NULL AND NOT pruned)
WHERE reason -> 'values' ?| ARRAY['detail', 'private'] OR reason ->> 'code' = 'loop';

UPDATE deliveries SET reason = with_quote_apart(
  reason, EXISTS (SELECT FROM runs WHERE id = run_id AND conversation_id IS NOT NULL AND NOT pruned)
) WHERE reason -> 'values' ? 'private';

-- The cause of a late result may be about another member's message.
UPDATE inbox_items item SET reason = jsonb_set(reason, '{cause}', with_quote_apart(
  reason -> 'cause',
  reason ->> 'code' <> 'alertLate'
    AND EXISTS (SELECT FROM runs WHERE id = item.run_id AND conversation_id IS NOT NULL AND NOT pruned)
)) WHERE jsonb_typeof(reason -> 'cause') = 'object';

DROP FUNCTION with_quote_apart;

-- These don't say which run they quote, so they could never be erased with it.
UPDATE deliveries SET text = NULL WHERE kind = 'alert' AND status <> 'pending';
UPDATE channels SET last_error = coalesce(substring(last_error FROM '^HTTP \d{3}'), '') WHERE last_error IS NOT NULL;
