-- AlterTable
ALTER TABLE "run_steps" ADD COLUMN     "parent_index" INTEGER;

-- CreateTable
CREATE TABLE "step_replies" (
    "run_id" UUID NOT NULL,
    "index" INTEGER NOT NULL,
    "json" TEXT NOT NULL,

    CONSTRAINT "step_replies_pkey" PRIMARY KEY ("run_id","index")
);

-- AddForeignKey
ALTER TABLE "step_replies" ADD CONSTRAINT "step_replies_run_id_index_fkey" FOREIGN KEY ("run_id", "index") REFERENCES "run_steps"("run_id", "index") ON DELETE CASCADE ON UPDATE CASCADE;
