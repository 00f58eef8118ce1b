import type { RunRules } from "@/features/runs/run-rules";
import type { StartHook } from "@/ledger/begin";

const RULES: RunRules = { isHeartbeat: true };

/** A heartbeat gives way to its owner's live chat with its agent, and may report to where they last spoke. */
export const heartbeatStart: StartHook = async (tx, taskIds) => {
  const beats = await tx.$queryRaw<{ taskId: string; isBusy: boolean; chatId: string | null }[]>`
    SELECT task.id AS "taskId",
      (
        SELECT true FROM runs WHERE workspace_id = task.workspace_id AND status = 'running'
          AND origin = 'chat' AND owner_id = task.owner_id AND agent_id = beat.agent_id LIMIT 1
      ) IS NOT NULL AS "isBusy",
      (
        SELECT visit.chat_id FROM chat_visits visit JOIN chats chat ON chat.id = visit.chat_id
        WHERE beat.target = 'last' AND visit.agent_id = beat.agent_id AND visit.user_id = task.owner_id
          -- Only where its owner may still speak.
          AND (NOT chat.is_group OR beat.allow_group_chats AND EXISTS (
            SELECT FROM topic_members JOIN topics ON topics.id = topic_members.topic_id
            WHERE topics.id = chat.topic_id AND topics.archived_at IS NULL AND topic_members.user_id = task.owner_id
          ))
        ORDER BY visit.spoke_at DESC LIMIT 1
      ) AS "chatId"
    FROM heartbeats beat JOIN tasks task ON task.id = beat.task_id WHERE beat.task_id = ANY(${taskIds}::uuid[])`;
  // The inbox is only the fallback for that chat.
  return beats.map(({ chatId, ...beat }) => ({ ...beat, rules: RULES, ...(chatId && { chatId, saveToInbox: false }) }));
};
