import type { Actor } from "@/access/actor";
import { topicsOf, visibleTo } from "@/access/conversations";
import { tasksOf } from "@/access/tasks";
import { mentioning } from "@/features/conversations/server/conversations";
import { db } from "@/server/database/client";
import { named, withWords } from "@/server/database/search";

const PER_GROUP = 6;

type Found = {
  tasks: { id: string; name: string; owner: { name: string } }[];
  topics: { id: string; name: string }[];
  conversations: { id: string; title: string | null; lastMessageAt: string }[];
};

/** The best few of each kind: an exact name, then names with the words, then texts with them. Ties go to the newest. */
export async function searchWorkspace(actor: Actor, { search }: { search: string }): Promise<Found> {
  const byName = [{ search: named(search) }, { search: withWords("name", search) }];
  const newest = { orderBy: { createdAt: "desc" }, take: PER_GROUP } as const;
  const [tasks, topics, conversations] = await Promise.all([
    ranked([...byName, { search: withWords("text", search) }], (match) =>
      db().task.findMany({
        where: { AND: [tasksOf(actor), { isHeartbeat: false }, match] },
        select: { id: true, name: true, owner: { select: { name: true } } },
        ...newest,
      }),
    ),
    ranked(byName, (match) =>
      db().topic.findMany({
        where: { AND: [topicsOf(actor), { archivedAt: null }, match] },
        select: { id: true, name: true },
        ...newest,
      }),
    ),
    ranked([...byName, mentioning(search)], (match) =>
      db().conversation.findMany({
        where: { AND: [visibleTo(actor), match] },
        select: { id: true, title: true, lastMessageAt: true },
        orderBy: { lastMessageAt: "desc" },
        take: PER_GROUP,
      }),
    ),
  ]);
  return {
    tasks,
    topics,
    conversations: conversations.map((found) => ({ ...found, lastMessageAt: found.lastMessageAt.toISOString() })),
  };
}

async function ranked<Match, Row extends { id: string }>(
  bestFirst: Match[],
  read: (match: Match) => Promise<Row[]>,
): Promise<Row[]> {
  const found = new Map<string, Row>();
  for (const match of bestFirst)
    if (found.size < PER_GROUP) for (const row of await read(match)) found.set(row.id, row);
  return [...found.values()].slice(0, PER_GROUP);
}
