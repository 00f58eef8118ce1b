import { validate } from "uuid";
import type { Actor } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { releaseChats } from "@/features/channels/server/chat-binding";
import type { Topic } from "@/generated/prisma/client";
import { autoPause } from "@/ledger/auto-pause";
import { cancelOpenRuns } from "@/ledger/cancel";
import { changeQueue, type LockedTx } from "@/ledger/lock";
import { AppError } from "@/lib/errors";
import { ownText } from "@/lib/quote";
import type { Page } from "@/lib/schemas";
import { db } from "@/server/database/client";
import { asUuid, badCursor, toPage } from "@/server/database/queries";
import type { ListTopicMembers, TopicMembership, TopicMemberView } from "../topic-schema";
import { authorizeChoosingMembers, loadKnownTopic, POSSIBLE_MANAGERS, tasksIn } from "./topic-access";

export async function listTopicMembers(
  actor: Actor,
  { id, limit, cursor }: ListTopicMembers,
): Promise<Page<TopicMemberView>> {
  const topic = await loadKnownTopic(db(), actor, id);
  if (cursor && !validate(cursor)) throw badCursor();
  const rows = await db().topicMember.findMany({
    where: { topicId: topic.id, userId: cursor ? { gt: cursor } : undefined },
    select: { userId: true, member: { select: { role: true, user: { select: { name: true, email: true } } } } },
    orderBy: { userId: "asc" },
    take: limit + 1,
  });
  const members = rows.map(({ userId, member }) => ({ userId, role: member.role, ...member.user }));
  return toPage(members, limit, (member) => member.userId);
}

/** They then see all of the topic's conversations, earlier ones included. */
export function addTopicMember(actor: Actor, { id, userId }: TopicMembership): Promise<void> {
  // The lock keeps this from racing the person's removal from the workspace.
  return changeQueue(async (tx) => {
    const topic = await loadKnownTopic(tx, actor, id);
    await authorizeChoosingMembers(tx, actor, topic);
    const member = { workspaceId: actor.workspaceId, userId: asUuid(userId) };
    const person = await tx.user.findFirst({ where: { id: member.userId, memberships: { some: member } } });
    if (!person) throw new AppError("not_found", "conversations.topics.errors.notInWorkspace", { field: "userId" });
    const { count } = await tx.topicMember.createMany({ data: { ...member, topicId: topic.id }, skipDuplicates: true });
    if (count > 0) await recordAudit(tx, actor, "topic.memberAdded", [topic], { to: person.name });
  });
}

/** Anyone may leave, but for the last who can manage it. What they had running or scheduled in the topic stops. */
export function removeTopicMember(caller: Caller, input: TopicMembership): Promise<void> {
  const now = caller.clock();
  const userId = asUuid(input.userId);
  return changeQueue(async (tx) => {
    const topic = await loadKnownTopic(tx, caller, input.id);
    const topicId = topic.id;
    if (userId !== caller.userId) await authorizeChoosingMembers(tx, caller, topic);

    const leaver = await tx.user.findFirst({
      where: { id: userId, memberships: { some: { topics: { some: { topicId } } } } },
    });
    if (!leaver) return;
    const managers = await tx.topicMember.findMany({ where: { topicId, ...POSSIBLE_MANAGERS }, take: 2 });
    if (managers.length === 1 && managers[0]?.userId === userId) {
      const isAlone = (await tx.topicMember.count({ where: { topicId } })) === 1;
      throw new AppError(
        "conflict",
        isAlone ? "conversations.topics.errors.lastMember" : "conversations.topics.errors.lastManager",
      );
    }
    if (userId === caller.userId) await recordAudit(tx, caller, "topic.left", [topic]);
    else await recordAudit(tx, caller, "topic.memberRemoved", [topic], { from: leaver.name });
    await dropFromTopic(tx, topic, userId, caller.name, now);
  });
}

/** Their runs in the topic are cancelled in the `name` of whoever caused it. */
export async function dropFromTopic(
  tx: LockedTx,
  { id: topicId, workspaceId }: Topic,
  userId: string,
  name: string,
  now: Date,
): Promise<void> {
  await tx.topicMember.deleteMany({ where: { topicId, userId } });
  await reassignGroupChats(tx, { workspaceId, creatorId: userId, topicId }, now);
  await tx.topic.updateMany({ where: { id: topicId, ownerId: userId }, data: { ownerId: null } });
  await autoPause(tx, { workspaceId, ownerId: userId, ...tasksIn(topicId) }, { code: "topicLost" }, now);
  const outOfReach = { ownerId: userId, conversation: { topicId } };
  await cancelOpenRuns(tx, outOfReach, { code: "cancelled", values: { name: ownText(name) } }, now);
}

/**
 * For someone who has just left a topic, or all of them. A group's conversation that they opened passes to someone
 * who is still there. With nobody left to take it, the group starts a new one.
 */
export async function reassignGroupChats(
  tx: LockedTx,
  opened: { workspaceId: string; creatorId: string; topicId?: string },
  now: Date,
): Promise<void> {
  const bound = await tx.conversation.findMany({
    where: { ...opened, boundChat: { isGroup: true } },
    select: { id: true, topic: { select: { members: { orderBy: { userId: "asc" }, take: 1 } } } },
  });
  for (const { id, topic } of bound) {
    const successor = topic?.members[0];
    if (successor) await tx.conversation.update({ where: { id }, data: { creatorId: successor.userId } });
    else await releaseChats(tx, { conversationId: id }, now);
  }
}
