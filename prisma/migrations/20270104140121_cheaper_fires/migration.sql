-- DropIndex
DROP INDEX "inbox_items_approval_id_user_id_key";

-- DropIndex
DROP INDEX "tasks_due";

-- CreateIndex
CREATE UNIQUE INDEX "inbox_items_approval_id_user_id_key" ON "inbox_items"("approval_id", "user_id") WHERE (approval_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "tasks_due" ON "tasks"("next_run_at", "workspace_id") WHERE (status = 'active'::task_status);
