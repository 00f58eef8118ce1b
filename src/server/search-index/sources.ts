import { Prisma, type TextKind } from "@/generated/prisma/client";
import { db } from "../database/client";
import { labels } from "./keys";

const { sql } = Prisma;

export type Source = {
  id: string;
  text: string;
  target_id: string;
  workspace_id: string;
  creator_id: string | null;
  topic_id: string | null;
  for_workspace: boolean;
};

const OF_A_TASK = sql`id AS target_id, workspace_id, NULL::uuid AS creator_id, NULL::uuid AS topic_id, true AS for_workspace`;
const OF_THE_PLACE = sql`place.workspace_id, place.creator_id, place.topic_id`;

/** Each selects a `Source`. The triggers that call `queue_for_search` must follow any change to what they read. */
export const SOURCES: Record<TextKind, Prisma.Sql> = {
  task_name: sql`SELECT id, name AS text, ${OF_A_TASK} FROM tasks`,
  task: sql`SELECT id, name || ' ' || prompt AS text, ${OF_A_TASK} FROM tasks`,
  title: sql`
    SELECT id, title AS text, id AS target_id, ${OF_THE_PLACE}, false AS for_workspace FROM conversations place`,
  message: sql`
    SELECT messages.id, text, place.id AS target_id, ${OF_THE_PLACE}, false AS for_workspace
    FROM messages JOIN conversations place ON place.id = conversation_id`,
  result: sql`
    SELECT runs.id, output AS text, runs.id AS target_id, ${OF_THE_PLACE}, runs.visible_to_workspace AS for_workspace
    FROM runs JOIN conversations place ON place.id = conversation_id`,
};

/** Its readers' labels take in all who might ever read it. They spare a search others' texts, and grant nothing. */
export function labelsOf(kind: TextKind, source: Source): string[] {
  return [
    source.for_workspace && labels.workspace(source.workspace_id),
    source.creator_id && labels.member(source.workspace_id, source.creator_id),
    source.topic_id && labels.topic(source.topic_id),
    kind === "message" && labels.target(source.target_id),
    (kind === "title" || kind === "task_name") && labels.length(source.text),
  ].filter((label) => typeof label === "string");
}

/** With `topicId` or `mine`, only the texts of that topic or their own are wanted, and the index skips the rest. */
export type Reader = { workspaceId: string; userId: string; topicId?: string; mine?: boolean };

export async function readerLabels({ workspaceId, userId, topicId, mine }: Reader): Promise<string[]> {
  if (topicId) return [labels.topic(topicId.toLowerCase())];
  if (mine) return [labels.member(workspaceId, userId)];
  const topics = await db().topicMember.findMany({ where: { workspaceId, userId }, select: { topicId: true } });
  return [
    labels.workspace(workspaceId),
    labels.member(workspaceId, userId),
    ...topics.map(({ topicId }) => labels.topic(topicId)),
  ];
}
