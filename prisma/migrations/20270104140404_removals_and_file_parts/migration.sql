-- AlterTable
ALTER TABLE "attachment_contents" ADD COLUMN     "parts_id" UUID;

-- AlterTable
ALTER TABLE "conversations" ADD COLUMN     "deleted_at" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "members" ADD COLUMN     "removed_at" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "sandbox_files" ADD COLUMN     "parts_id" UUID;

-- AlterTable
ALTER TABLE "sandbox_originals" ADD COLUMN     "parts_id" UUID;

-- AlterTable
ALTER TABLE "workspaces" ADD COLUMN     "deleted_at" TIMESTAMPTZ(3);

-- CreateTable
CREATE TABLE "file_parts" (
    "parts_id" UUID NOT NULL,
    "start" INTEGER NOT NULL,
    "content" BYTEA NOT NULL,

    CONSTRAINT "file_parts_pkey" PRIMARY KEY ("parts_id","start")
);

-- CreateTable
CREATE TABLE "loose_parts" (
    "id" BIGSERIAL NOT NULL,
    "parts_id" UUID NOT NULL,
    "check_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "loose_parts_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "loose_parts_check_at_idx" ON "loose_parts"("check_at");

-- CreateIndex
CREATE INDEX "loose_parts_parts_id_idx" ON "loose_parts"("parts_id");

-- CreateIndex
CREATE INDEX "attachment_contents_parts_id_idx" ON "attachment_contents"("parts_id") WHERE (parts_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "conversations_deleted_at_idx" ON "conversations"("deleted_at") WHERE (deleted_at IS NOT NULL);

-- CreateIndex
CREATE INDEX "members_removed_at_idx" ON "members"("removed_at") WHERE (removed_at IS NOT NULL);

-- CreateIndex
CREATE INDEX "sandbox_files_parts_id_idx" ON "sandbox_files"("parts_id") WHERE (parts_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "sandbox_originals_parts_id_idx" ON "sandbox_originals"("parts_id") WHERE (parts_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "workspaces_deleted_at_idx" ON "workspaces"("deleted_at") WHERE (deleted_at IS NOT NULL);

-- A trigger, because files also go by cascade. The parts outlast their row by a little, for a copy that is under way.
CREATE FUNCTION loosen_parts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO loose_parts (parts_id, check_at) VALUES (OLD.parts_id, clock_timestamp() + interval '2 minutes');
  RETURN NULL;
END $$;

CREATE TRIGGER loosen_parts AFTER DELETE OR UPDATE OF parts_id ON sandbox_files
FOR EACH ROW WHEN (OLD.parts_id IS NOT NULL) EXECUTE FUNCTION loosen_parts();
CREATE TRIGGER loosen_parts AFTER DELETE ON sandbox_originals
FOR EACH ROW WHEN (OLD.parts_id IS NOT NULL) EXECUTE FUNCTION loosen_parts();
CREATE TRIGGER loosen_parts AFTER DELETE ON attachment_contents
FOR EACH ROW WHEN (OLD.parts_id IS NOT NULL) EXECUTE FUNCTION loosen_parts();
