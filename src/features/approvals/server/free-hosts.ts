import { taskIdOf } from "@/access/tasks";
import { openVault } from "@/features/integrations/kinds/secret/server/vault";
import { connectionsOfMember } from "@/features/integrations/server/connections/for-run";
import type { Run, Task } from "@/generated/prisma/client";
import { Prisma } from "@/generated/prisma/client";
import type { PrivateSource } from "@/lib/private-data";
import { type Database, db } from "@/server/database/client";
import { isListed, portOf } from "@/server/guarded-fetch-rules";
import { hostOf, hostsIn } from "../addresses";
import { READ_GRANT } from "../read-grant";

const MESSAGES_READ = 500;

type Asker = Pick<Run, "id" | "workspaceId" | "ownerId" | "taskId" | "conversationId" | "agentId" | "origin" | "rules">;

type Wording = Pick<Task, "prompt" | "runRules" | "ownerText">;

export const textOf = ({ prompt, runRules }: Wording): string => `${prompt}\n${stringsIn(runRules)}`;

/** The part of a task's prompt and rules that is its owner's word. */
export const ownerTextOf = (task: Wording): string => task.ownerText ?? textOf(task);

function stringsIn(value: unknown): string {
  if (typeof value === "string") return value;
  return value && typeof value === "object" ? Object.values(value).map(stringsIn).join("\n") : "";
}

type Said = {
  task: Wording | null;
  plan: unknown;
  instructions: string | null;
  messages: { text: string; isTyped: boolean }[];
};

/** All that each run's owner has said to it: their messages, the task with its saved plan, and the agent's instructions. */
export async function saidByOwners(tx: Database, runs: readonly Asker[]): Promise<string[]> {
  const asked = runs.map((run, place) => ({
    ...{ place, id: run.id, owner_id: run.ownerId, conversation_id: run.conversationId },
    ...{ task_id: taskIdOf(run), agent_id: run.agentId, is_test: run.origin === "test" },
  }));
  const found = await tx.$queryRaw<Said[]>`
    SELECT (SELECT json_build_object('prompt', prompt, 'runRules', run_rules, 'ownerText', owner_text)
            FROM tasks WHERE id = run.task_id) AS task,
           (SELECT content FROM saved_plans WHERE task_id = run.task_id) AS plan,
           (SELECT instructions FROM agents WHERE id = run.agent_id) AS instructions,
           (SELECT coalesce(json_agg(latest), '[]') FROM (
              SELECT text, author_id IS NOT NULL AS "isTyped" FROM messages
              WHERE conversation_id = run.conversation_id AND role = 'user'
                AND (author_id = run.owner_id OR run.is_test AND run_id = run.id)
              ORDER BY position DESC LIMIT ${MESSAGES_READ}) latest) AS messages
    FROM json_to_recordset(${JSON.stringify(asked)}::json)
      AS run(place int, id uuid, owner_id uuid, conversation_id uuid, task_id uuid, agent_id uuid, is_test boolean)
    ORDER BY place`;
  return runs.map((run, place) => {
    const { task, plan, instructions, messages } = found[place] as Said;
    // A test's prompt is its owner's word if they typed it, and not if it is just the saved one.
    const typed = messages.filter(({ text, isTyped }) => isTyped || text !== task?.prompt).map(({ text }) => text);
    const rules = run.origin === "test" && (!task || task.ownerText === null) ? stringsIn(run.rules) : "";
    return [...typed, rules, task && ownerTextOf(task), stringsIn(plan), instructions].join("\n");
  });
}

/** Tells the hosts that a grant, an approval or a secret names. */
async function loadAllowedHosts(run: Asker): Promise<(url: URL) => boolean> {
  const { ownerId, conversationId } = run;
  const taskId = taskIdOf(run);
  const [connections, grants, approved] = await Promise.all([
    connectionsOfMember({ workspaceId: run.workspaceId, userId: ownerId }),
    // Whoever may be written to may be read from.
    taskId ? db().grant.findMany({ where: { taskId, tool: { in: [READ_GRANT, "http_request"] } } }) : [],
    taskId
      ? []
      : db().approval.findMany({
          where: { isForConversation: true, privateRead: { not: Prisma.DbNull }, run: { conversationId, ownerId } },
        }),
  ]);
  if (grants.some(({ tool, scope }) => tool === READ_GRANT && scope === "")) return () => true;

  const scopes = [...grants, ...approved].map(({ scope }) => (scope.includes("://") ? scope : `http://${scope}`));
  const granted = hostsIn(scopes.join("\n"));
  const bound = openVault(connections).secrets.flatMap(({ hosts }) => hosts);
  return (url) => granted.has(hostOf(url)) || isListed(bound, url.hostname, portOf(url));
}

/** Tells the hosts to which a run may send any address, whatever private data it holds. Most need no query. */
export function freeHosts(run: Asker, said: string, sources: PrivateSource[]): (url: URL) => Promise<boolean> {
  const named = hostsIn(said);
  // Rows from a database did not come from a private host, however often the run has read that host too.
  const isAllFromHosts = !sources.some((source) => ["database", "calendar", "mail", "mcp", "upload"].includes(source));
  let allowed: ReturnType<typeof loadAllowedHosts> | undefined;
  return async (url) => {
    if (named.has(hostOf(url)) || (isAllFromHosts && sources.includes(`host:${url.host}`))) return true;
    allowed ??= loadAllowedHosts(run);
    return (await allowed)(url);
  };
}
