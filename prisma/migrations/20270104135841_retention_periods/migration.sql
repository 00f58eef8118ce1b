-- DropIndex
DROP INDEX "deliveries_workspace_id_idx";

-- DropIndex
DROP INDEX "spending_workspace_id_idx";

-- AlterTable
ALTER TABLE "tasks" ADD COLUMN     "fires_removed_until" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "workspaces" ADD COLUMN "retention" JSONB, ADD COLUMN "swept_at" TIMESTAMPTZ(3);
UPDATE "workspaces" SET "retention" = jsonb_build_object('days', "retention_days") WHERE "retention_days" IS NOT NULL;
ALTER TABLE "workspaces" DROP COLUMN "retention_days";

-- CreateIndex
CREATE INDEX "deliveries_workspace_id_created_at_id_idx" ON "deliveries"("workspace_id", "created_at", "id");

-- CreateIndex
CREATE INDEX "spending_workspace_id_day_idx" ON "spending"("workspace_id", "day");
