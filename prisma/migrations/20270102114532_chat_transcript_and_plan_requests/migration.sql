-- AlterTable
ALTER TABLE "messages" ADD COLUMN     "quiet" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "step" INTEGER;

-- CreateTable
CREATE TABLE "plan_requests" (
    "run_id" UUID NOT NULL,
    "conversation_id" UUID NOT NULL,
    "needs_approval" BOOLEAN NOT NULL,

    CONSTRAINT "plan_requests_pkey" PRIMARY KEY ("run_id")
);

-- CreateIndex
CREATE INDEX "plan_requests_conversation_id_idx" ON "plan_requests"("conversation_id");

-- AddForeignKey
ALTER TABLE "plan_requests" ADD CONSTRAINT "plan_requests_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "plan_requests" ADD CONSTRAINT "plan_requests_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

UPDATE "messages" SET "quiet" = true FROM "runs" WHERE "runs"."id" = "messages"."run_id" AND "runs"."quiet";

-- A `/plan` that is queued, or that was still waiting for its plan. One that had lapsed stays so.
INSERT INTO "plan_requests" ("run_id", "conversation_id", "needs_approval")
SELECT run.id, run.conversation_id, coalesce((agent.plan_settings ->> 'needUserConfirm')::boolean, true)
FROM "runs" run
JOIN "conversations" conversation ON conversation.id = run.conversation_id
JOIN "agents" agent ON agent.id = conversation.agent_id
LEFT JOIN "messages" prompt ON prompt.run_id = run.id AND prompt.role = 'user'
WHERE run.trigger = 'chat' AND run.status <> 'cancelled' AND NOT run.pruned
  AND (agent.plan_settings ->> 'enabled')::boolean
  AND coalesce(prompt.text, run.input) ~* '^\s*[/／]plan([:：\s]|[一-鿿])'
  AND NOT EXISTS (
    SELECT FROM "messages" later
    LEFT JOIN "runs" later_run ON later_run.id = later.run_id
    WHERE later.conversation_id = run.conversation_id AND later.position >= prompt.position AND later.role <> 'assistant'
      AND (later_run.id IS NULL OR later_run.status = 'cancelled' OR EXISTS (
        SELECT FROM "run_steps" step
        WHERE step.run_id = later.run_id AND step.name IN ('create_plan', 'finish_subtask', 'finish_plan')
          AND step.content #>> '{result,isError}' = 'false'
      ))
  )
  AND 20 > (
    SELECT count(*) FROM "messages" later
    WHERE later.conversation_id = run.conversation_id AND later.position > prompt.position AND later.author_id = run.owner_id
  );

-- Last, so that the update above has one index fewer to write.
CREATE INDEX "messages_remembered" ON "messages"("conversation_id", "position") WHERE (NOT quiet);
