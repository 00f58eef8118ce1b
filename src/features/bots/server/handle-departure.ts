import { recordAudit } from "@/access/audit";
import type { Departure } from "@/adapters/adapter";
import { dropFromTopic } from "@/features/conversations/server/topic-members";
import { changeQueue } from "@/ledger/lock";
import { closeEvent, type Pending } from "./events";

/** Whoever leaves a group leaves its topic, even as its last member. Speaking there again brings them back. */
export function handleDeparture(event: Pending<Departure>, now: Date): Promise<void> {
  const { channel, message } = event;
  const channelId = channel.id;
  const ids = { in: message.leaverIds };
  return changeQueue(async (tx) => {
    await closeEvent(tx, event, {}, now);
    const leavers = await tx.topicMember.findMany({
      where: {
        topic: { chat: { channelId, externalId: message.chat.id } },
        OR: [{ chatAccountId: ids }, { member: { chatUsers: { some: { channelId, externalId: ids } } } }],
      },
      include: { topic: true, member: { select: { user: { select: { name: true } } } } },
    });
    for (const { topic, workspaceId, userId, member } of leavers) {
      await recordAudit(tx, { workspaceId, userId, name: member.user.name }, "topic.left", [topic]);
      await dropFromTopic(tx, topic, userId, member.user.name, now);
    }
  });
}
