import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { visibleTopicsAmong } from "@/access/conversations";
import type { Topic } from "@/generated/prisma/client";
import { autoPause } from "@/ledger/auto-pause";
import { cancelOpenRuns } from "@/ledger/cancel";
import { changeQueue } from "@/ledger/lock";
import { ownText } from "@/lib/quote";
import type { ById, Page } from "@/lib/schemas";
import { db, transaction } from "@/server/database/client";
import { newestFirst } from "@/server/database/queries";
import { withWords } from "@/server/database/search";
import { checkName } from "@/server/limits";
import type { ListTopics, NewTopic, TopicView, UpdateTopic } from "../topic-schema";
import { authorizeManaging, knownTopics, loadKnownTopic, tasksIn } from "./topic-access";

export async function createTopic(actor: Actor, { name }: NewTopic): Promise<TopicView> {
  authorize(actor, "topic:create");
  checkName("name", name);
  const { workspaceId, userId } = actor;
  const topic = await transaction(async (tx) => {
    const made = await tx.topic.create({
      data: { workspaceId, ownerId: userId, name, members: { create: { workspaceId, userId } } },
    });
    await recordAudit(tx, actor, "topic.created", [made]);
    return made;
  });
  return toTopicView(topic, 1, true);
}

export async function getTopic(actor: Actor, { id }: ById): Promise<TopicView> {
  const topic = await loadKnownTopic(db(), actor, id);
  const joined = await visibleTopicsAmong(db(), actor, [topic.id]);
  return toTopicView(topic, await db().topicMember.count({ where: { topicId: topic.id } }), joined.has(topic.id));
}

export async function listTopics(actor: Actor, input: ListTopics): Promise<Page<TopicView>> {
  const filter = {
    ...knownTopics(actor),
    search: withWords("name", input.search),
    archivedAt: input.archived ? { not: null } : null,
  };
  const { items, nextCursor } = await newestFirst("createdAt", input, (page) =>
    db().topic.findMany({ ...page, where: { AND: [page.where, filter] } }),
  );
  const counts = await db().topicMember.groupBy({
    by: ["topicId"],
    where: { topicId: { in: items.map(({ id }) => id) } },
    _count: true,
  });
  const sizes = new Map(counts.map(({ topicId, _count }) => [topicId, _count]));
  const joined = await visibleTopicsAmong(db(), actor, [...sizes.keys()]);
  return {
    items: items.map((topic) => toTopicView(topic, sizes.get(topic.id) ?? 0, joined.has(topic.id))),
    nextCursor,
  };
}

/**
 * Archiving pauses the tasks that start conversations in the topic. Restoring leaves them for their owners to resume.
 */
export async function updateTopic(caller: Caller, { id, name, archived }: UpdateTopic): Promise<TopicView> {
  const now = caller.clock();
  checkName("name", name);
  await changeQueue(async (tx) => {
    const topic = await loadKnownTopic(tx, caller, id);
    authorizeManaging(caller, topic);
    const archivedAt = (archived ?? topic.archivedAt) ? (topic.archivedAt ?? now) : null;
    const updated = await tx.topic.update({ where: { id: topic.id }, data: { name, archivedAt } });
    if (updated.name !== topic.name) await recordAudit(tx, caller, "topic.renamed", [updated]);
    if (topic.archivedAt && !archivedAt) await recordAudit(tx, caller, "topic.restored", [updated]);
    if (archivedAt && !topic.archivedAt) {
      await recordAudit(tx, caller, "topic.archived", [updated]);
      await autoPause(tx, { workspaceId: topic.workspaceId, ...tasksIn(topic.id) }, { code: "topicLost" }, now);
      const queued = { conversation: { topicId: topic.id }, status: "claimed" } as const;
      await cancelOpenRuns(tx, queued, { code: "cancelled", values: { name: ownText(caller.name) } }, now);
    }
  });
  return getTopic(caller, { id });
}

function toTopicView({ id, name, ownerId, archivedAt }: Topic, memberCount: number, isMember: boolean): TopicView {
  return { id, name, ownerId, archived: archivedAt !== null, memberCount, isMember };
}
