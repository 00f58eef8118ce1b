import { OPEN_STATUSES } from "@/features/runs/statuses";
import type { Destination } from "@/lib/destination";
import type { Transaction } from "@/server/database/client";
import type { Plan, Showing } from "../plan";

// "Yes" answers whatever was said last, so it is about the plan only while nothing has followed the plan.

/** For a plan that is put before its asker outside any run. Null if an answer is on its way, which will follow it. */
export async function showingNow(tx: Transaction, conversationId: string, inChatApp = false): Promise<Showing | null> {
  const { after, isAnswering } = await endOf(tx, conversationId);
  return isAnswering ? null : { after, inChatApp };
}

/** A chat app shows only what was sent to it: no card, and nothing that was done in the web app. */
export async function wasShownLast(tx: Transaction, plan: Plan, chatApp?: Destination): Promise<boolean> {
  const { shown, approved, runId } = plan;
  const { after, isAnswering } = await endOf(tx, plan.conversationId);
  if (isAnswering || (chatApp && (await endsWithOtherNews(tx, chatApp, plan.askerId)))) return false;
  if (shown?.after === after && (shown.inChatApp || !chatApp)) return true;
  if (!runId || runId !== after) return false;
  // Its own run came last: one that stopped part-way through it, or a task's that shows its request for approval.
  return (
    approved ||
    (!chatApp && (await tx.run.count({ where: { id: runId, status: "waiting", taskId: { not: null } } })) > 0)
  );
}

/** A task, a heartbeat or an alert can post to a chat without being in its conversation. */
async function endsWithOtherNews(
  tx: Transaction,
  { channelId, chatId }: Destination,
  userId: string,
): Promise<boolean> {
  const accounts = await tx.chatUser.findMany({ where: { channelId, userId }, select: { externalId: true } });
  const last = await tx.delivery.findFirst({
    where: { channelId, OR: [{ toChat: chatId }, { toUser: { in: accounts.map(({ externalId }) => externalId) } }] },
    orderBy: { position: "desc" },
    select: { kind: true, run: { select: { origin: true } } },
  });
  return last !== null && last.kind !== "reply" && last.run?.origin !== "chat";
}

async function endOf(tx: Transaction, conversationId: string): Promise<{ after: string | null; isAnswering: boolean }> {
  const last = await tx.message.findFirst({
    where: { conversationId },
    orderBy: { position: "desc" },
    select: { id: true, runId: true },
  });
  const after = last && (last.runId ?? last.id);
  const open = await tx.run.findMany({
    where: { conversationId, origin: "chat", status: { in: OPEN_STATUSES } },
    select: { id: true, status: true },
  });
  // One that waits for an approval further up can do so for a day.
  return { after, isAnswering: open.some(({ id, status }) => status !== "waiting" || id === after) };
}
