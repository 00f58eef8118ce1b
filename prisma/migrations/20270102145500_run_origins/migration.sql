CREATE TYPE "run_origin" AS ENUM ('scheduled', 'manual', 'agent', 'url', 'resume', 'test', 'chat');
CREATE TYPE "when_busy" AS ENUM ('retry', 'replace', 'wait');

DROP INDEX "runs_one_per_fire";
ALTER TABLE "runs" RENAME COLUMN "trigger" TO "origin";
ALTER TABLE "runs" RENAME COLUMN "trigger_body" TO "payload";
ALTER TABLE "runs" RENAME COLUMN "queued_by_run_id" TO "parent_run_id";
ALTER TABLE "runs" ADD COLUMN "dedupe_key" TEXT, ADD COLUMN "when_busy" "when_busy" NOT NULL DEFAULT 'retry';

-- One statement, so that a long history is rewritten once and leaves no dead rows. Each expression sees the old row.
ALTER TABLE "runs"
  ALTER COLUMN "origin" TYPE "run_origin" USING CASE
    WHEN "is_test" THEN 'test'
    WHEN "via_url" THEN 'url'
    WHEN "parent_run_id" IS NOT NULL THEN 'agent'
    WHEN "origin" = 'manual' AND "rules" -> 'resumes' IS NOT NULL THEN 'resume'
    ELSE "origin"::text END::"run_origin",
  ALTER COLUMN "dedupe_key" TYPE TEXT USING
    CASE WHEN "origin" = 'scheduled' THEN 'fire:' || (extract(epoch FROM "scheduled_for") * 1000)::bigint END,
  ALTER COLUMN "when_busy" TYPE "when_busy" USING
    CASE "origin" WHEN 'scheduled' THEN 'replace' WHEN 'chat' THEN 'wait' ELSE 'retry' END::"when_busy",
  ALTER COLUMN "parent_run_id" TYPE UUID USING coalesce("parent_run_id", ("rules" -> 'resumes' ->> -1)::uuid),
  ALTER COLUMN "rules" TYPE JSONB USING
    CASE WHEN "is_heartbeat" THEN coalesce("rules", '{}') || '{"isHeartbeat": true}' ELSE "rules" END;

ALTER TABLE "runs" DROP COLUMN "via_url", DROP COLUMN "is_test", DROP COLUMN "is_heartbeat";
DROP TYPE "run_trigger";
CREATE UNIQUE INDEX "runs_one_per_key" ON "runs"("task_id", "dedupe_key") WHERE (dedupe_key IS NOT NULL);
CREATE INDEX "runs_unpruned" ON "runs"("workspace_id", "finished_at") WHERE ((NOT pruned) AND (finished_at IS NOT NULL));
CREATE INDEX "runs_task_id_scheduled_for_id_idx" ON "runs"("task_id", "scheduled_for", "id");
CREATE INDEX "runs_workspace_id_scheduled_for_id_idx" ON "runs"("workspace_id", "scheduled_for", "id");
CREATE INDEX "runs_workspace_id_status_scheduled_for_id_idx" ON "runs"("workspace_id", "status", "scheduled_for", "id");
CREATE INDEX "runs_conversation_id_status_idx" ON "runs"("conversation_id", "status");

-- A change of type drops a column's statistics, and autovacuum would not gather them again until many rows had changed.
ANALYZE "runs";
