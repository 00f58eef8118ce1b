-- AlterTable
ALTER TABLE "models" ADD COLUMN     "cached_input_price" DOUBLE PRECISION;

-- AlterTable
ALTER TABLE "runs" ADD COLUMN     "cache_saving_usd" DOUBLE PRECISION,
ADD COLUMN     "cached_input_tokens" INTEGER;

-- AlterTable
ALTER TABLE "usage_days" ADD COLUMN     "cache_saving_usd" DOUBLE PRECISION NOT NULL DEFAULT 0,
ADD COLUMN     "cached_input_tokens" BIGINT NOT NULL DEFAULT 0;
