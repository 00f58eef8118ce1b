import type { Conversation } from "@/generated/prisma/client";
import type { Database } from "@/server/database/client";

/** The private data that a conversation's earlier plans may hold. They outlast a cleared context, and its mark. */
export async function privateDataOfPlans(
  tx: Database,
  conversation: Pick<Conversation, "id" | "privateData">,
): Promise<string[]> {
  const runs = await tx.run.findMany({
    where: { conversationId: conversation.id, privateData: { isEmpty: false } },
    select: { privateData: true },
  });
  return [...new Set([conversation, ...runs].flatMap(({ privateData }) => privateData))];
}
