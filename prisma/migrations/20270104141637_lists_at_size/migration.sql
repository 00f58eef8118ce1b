-- DropIndex
DROP INDEX "conversations_agent_id_idx";

-- DropIndex
DROP INDEX "inbox_items_approvals";

-- DropIndex
DROP INDEX "inbox_items_workspace_id_user_id_created_at_id_idx";

-- CreateIndex
CREATE INDEX "conversations_agent_id_creator_id_last_message_at_id_idx" ON "conversations"("agent_id", "creator_id", "last_message_at", "id");

-- CreateIndex
CREATE INDEX "inbox_items_workspace_id_user_id_created_at_id_read_at_idx" ON "inbox_items"("workspace_id", "user_id", "created_at", "id", "read_at");

-- CreateIndex
CREATE INDEX "inbox_items_not_results" ON "inbox_items"("workspace_id", "user_id", "kind", "created_at", "id") WHERE (kind <> 'result'::inbox_kind);

-- CreateIndex
CREATE INDEX "runs_unusual" ON "runs"("workspace_id", "scheduled_for", "id", "task_id", "origin", "quiet", "status") WHERE ((origin <> 'scheduled'::run_origin) OR quiet);

-- CreateIndex
CREATE INDEX "tasks_idle" ON "tasks"("workspace_id", "sort_name", "id", "status") WHERE ((status <> 'active'::task_status) OR (next_run_at IS NULL));
