import type { Prisma } from "@/generated/prisma/client";
import type { Destination } from "@/lib/destination";
import { db } from "@/server/database/client";
import type { OtherReaders } from "../../schema";

// Tells whether anyone but its owner reads what a run makes.

/** Where a result goes. A group chat's conversations are in a topic too. */
type Outlets = { visibleToWorkspace: boolean; topicId: string | null; deliverTo: Destination[] };

/** Any other kind that takes no address is a robot in a group, whoever added it. */
const PERSONAL_KINDS = ["email", "webhook"];

async function isOwnDestination(ownerId: string, { channelId, userId, chatId }: Destination): Promise<boolean> {
  const channel = await db().channel.findUnique({
    where: { id: channelId },
    select: {
      ownerId: true,
      kind: true,
      users: { where: { userId: ownerId }, select: { externalId: true } },
      chats: { where: { externalId: chatId ?? "" }, select: { isGroup: true, personId: true } },
    },
  });
  // Nothing is sent through one that was deleted.
  if (!channel) return true;
  if (!userId && !chatId) return channel.ownerId === ownerId && PERSONAL_KINDS.includes(channel.kind);
  const isOwner = (id?: string | null): boolean => channel.users.some(({ externalId }) => externalId === id);
  const [chat] = channel.chats;
  if (chat) return !chat.isGroup && isOwner(chat.personId) && (!userId || isOwner(userId));
  return [userId, chatId].every((id) => !id || isOwner(id));
}

export async function readersAt(ownerId: string, outlets: Outlets): Promise<OtherReaders | null> {
  const { visibleToWorkspace, topicId, deliverTo } = outlets;
  if (visibleToWorkspace) return "workspace";
  if (topicId) return "topic";
  const areOwn = await Promise.all(deliverTo.map((destination) => isOwnDestination(ownerId, destination)));
  return areOwn.every(Boolean) ? null : "channel";
}

export const destinationsIn = (stored: unknown): Destination[] => (stored as Destination[] | null) ?? [];

async function findOutlets(where: Prisma.TaskWhereInput): Promise<(Outlets & { id: string; mayGoToGroup: boolean })[]> {
  const tasks = await db().task.findMany({
    where,
    select: {
      id: true,
      visibleToWorkspace: true,
      topicId: true,
      deliverTo: true,
      conversation: { select: { topicId: true } },
      heartbeat: { select: { target: true, allowGroupChats: true } },
    },
  });
  return tasks.map(({ id, conversation, heartbeat, ...task }) => ({
    id,
    visibleToWorkspace: task.visibleToWorkspace,
    topicId: (conversation ?? task).topicId,
    deliverTo: destinationsIn(task.deliverTo),
    mayGoToGroup: heartbeat?.target === "last" && heartbeat.allowGroupChats,
  }));
}

/** Only the owner's own tasks can follow a private one, and a text task passes on nothing of what it follows. */
export async function readersAfter(ownerId: string, taskId: string): Promise<OtherReaders | null> {
  const seen = [taskId];
  for (let ids = [taskId]; ids.length > 0; seen.push(...ids)) {
    const followers = await findOutlets({
      ...{ ownerId, type: "agent", status: { in: ["active", "paused"] }, id: { notIn: seen } },
      follows: { some: { afterTaskId: { in: ids } } },
    });
    for (const follower of followers) if (await readersAt(ownerId, follower)) return "follower";
    ids = followers.map(({ id }) => id);
  }
  return null;
}

export async function readersOfTask(ownerId: string, id: string): Promise<OtherReaders | null> {
  const [task] = await findOutlets({ id });
  if (!task) return null;
  // Even a beat that goes to a direct chat leaves notes for the next, which may not.
  if (task.mayGoToGroup) return "topic";
  return (await readersAt(ownerId, task)) ?? readersAfter(ownerId, id);
}
