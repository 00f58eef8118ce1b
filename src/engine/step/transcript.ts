import { v7 as uuid } from "uuid";
import type { Outcome, Success } from "@/agent/outcome";
import type { Run } from "@/generated/prisma/client";
import { detachFromConversation } from "@/ledger/amend";
import type { Transaction } from "@/server/database/client";

type WritingRun = Pick<Run, "id" | "conversationId" | "startedAt" | "origin">;

/** Writes what a step leaves in its run's conversation. */
export async function updateConversation(tx: Transaction, run: WritingRun, outcome: Outcome, now: Date): Promise<void> {
  const { id: runId, conversationId: id } = run;
  if (outcome.next === "idle") return withdrawPrompt(tx, run);
  if (!id) return;
  if (outcome.summary) {
    const { text, replaces, throughPosition } = outcome.summary;
    // Not if someone cleared the context meanwhile.
    await tx.conversation.updateMany({
      where: { id, contextAfter: replaces },
      data: { summary: text, contextAfter: throughPosition },
    });
  }

  // Its last words are posted as it ends.
  const hasLastWords = outcome.next === "succeed" ? outcome.answer : outcome.next === "fail" && outcome.partialAnswer;
  if (run.origin === "chat" && outcome.remark && !hasLastWords) {
    await tx.$executeRaw`
      WITH touched AS (UPDATE conversations SET last_message_at = ${now} WHERE id = ${id}::uuid)
      INSERT INTO messages (id, conversation_id, run_id, role, text, step, created_at)
      VALUES (${uuid()}::uuid, ${id}::uuid, ${runId}::uuid, 'assistant', ${outcome.remark},
              ${outcome.step?.index ?? null}::int, ${now})`;
  }
  if (outcome.next === "succeed" && outcome.answer === null)
    await tx.message.updateMany({ where: { runId }, data: { quiet: true } });
}

/** A chat's answer is all that the agent said: the findings may come before a tool call, and only "Saved." after it. */
export async function outputOf(
  tx: Transaction,
  { id: runId, origin }: WritingRun,
  { answer, step }: Success,
): Promise<string | null> {
  if (answer === null || origin !== "chat" || step?.index === 0) return answer;
  const said = await tx.message.findMany({ where: { runId, role: "assistant" }, orderBy: { position: "asc" } });
  return [...said.map(({ text }) => text), answer].filter(Boolean).join("\n\n");
}

/** Or a minutely task that mostly has no reason to run would leave 1,440 unanswered prompts a day. */
async function withdrawPrompt(tx: Transaction, run: WritingRun): Promise<void> {
  await tx.message.deleteMany({ where: { runId: run.id } });
  await detachFromConversation(tx, run.id);
  if (!run.conversationId || !run.startedAt) return;
  const openedByRun = { id: run.conversationId, createdAt: run.startedAt };
  await tx.conversation.deleteMany({
    where: { ...openedByRun, messages: { none: {} }, runs: { none: {} }, tasks: { none: {} }, sandbox: null },
  });
}
