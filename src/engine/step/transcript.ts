import { v7 as uuid } from "uuid";
import type { Run } from "@/generated/prisma/client";
import type { Transaction } from "@/server/database/client";
import type { Outcome } from "./outcome";

type WritingRun = Pick<Run, "id" | "conversationId" | "startedAt" | "trigger">;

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

  const isChat = run.trigger === "chat";
  const ending = outcome.next === "succeed" ? outcome.answer : outcome.next === "fail" && outcome.partialAnswer;
  const text = ending || (isChat && outcome.remark);
  if (text) {
    const step = ending ? null : (outcome.step?.index ?? null);
    await tx.$executeRaw`
      WITH touched AS (UPDATE conversations SET last_message_at = ${now} WHERE id = ${id}::uuid)
      INSERT INTO messages (id, conversation_id, run_id, role, text, step, created_at)
      VALUES (${uuid()}::uuid, ${id}::uuid, ${runId}::uuid, 'assistant', ${text}, ${step}::int, ${now})`;
  }
  if (outcome.next !== "succeed") return;
  if (outcome.answer === null) await tx.message.updateMany({ where: { runId }, data: { quiet: true } });
  else if (isChat && outcome.step?.index !== 0) await joinOutput(tx, runId);
}

/** A chat's answer is all that the agent said: the findings may come before a tool call, and only "Saved." after it. */
async function joinOutput(tx: Transaction, runId: string): Promise<void> {
  await tx.$executeRaw`
    UPDATE runs SET output = (
      SELECT string_agg(text, E'\\n\\n' ORDER BY position) FROM messages WHERE run_id = runs.id AND role = 'assistant'
    ) WHERE id = ${runId}::uuid`;
}

/** Or a minutely pre-check would leave 1,440 unanswered prompts a day. */
async function withdrawPrompt(tx: Transaction, run: WritingRun): Promise<void> {
  await tx.message.deleteMany({ where: { runId: run.id } });
  await tx.run.updateMany({ where: { id: run.id }, data: { conversationId: null } });
  if (!run.conversationId || !run.startedAt) return;
  const openedByRun = { id: run.conversationId, createdAt: run.startedAt };
  await tx.conversation.deleteMany({
    where: { ...openedByRun, messages: { none: {} }, runs: { none: {} }, tasks: { none: {} }, sandbox: null },
  });
}
