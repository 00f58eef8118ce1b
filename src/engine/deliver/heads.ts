import { nextIn } from "@/features/channels/server/lanes";
import { type Channel, type Delivery, Prisma, type Run } from "@/generated/prisma/client";
import { db } from "@/server/database/client";

type Unread = "position" | "status" | "finishedAt" | "reviewed" | "receipts" | "approvalId" | "awaitsOutcome";

export type HeadChannel = Pick<Channel, "id" | "workspaceId" | "kind" | "sealedConfig" | "configVersion" | "lastError">;
export type HeadRun = Pick<Run, "id" | "origin" | "type" | "status" | "taskId" | "taskName" | "output">;

/** The delivery that is next in its lane, with all that a plain result needs in order to be sent. */
export type Head = Omit<Delivery, Unread> & {
  channel: HeadChannel | null;
  pausedUntil: Date | null;
  /** Null unless it is a result. */
  run: HeadRun | null;
  scheduledFor: Date;
  runFinishedAt: Date | null;
  linksFiles: boolean;
};

type Look = { lane: string; now: Date };

/** One for each look, which is null if its lane is empty. */
export async function readHeads(looks: readonly Look[]): Promise<(Head | null)[]> {
  const heads = await db().$queryRaw<Head[]>`
    SELECT head.id, head.workspace_id AS "workspaceId", head.kind::text, run_id AS "runId", inbox_item_id AS "inboxItemId",
           channel_id AS "channelId", to_user AS "toUser", to_chat AS "toChat", to_thread AS "toThread", head.lane,
           turn::text, title, text, attempts, parts_sent AS "partsSent", files_sent AS "filesSent",
           file_failures AS "fileFailures", faults, failing_since AS "failingSince", lease_token AS "leaseToken", reason,
           available_at AS "availableAt", created_at AS "createdAt", resent_at AS "resentAt", ask, replaces,
           channel.*, run.*
    FROM json_to_recordset(${JSON.stringify(looks)}::json) AS look(lane text, now timestamptz)
    CROSS JOIN LATERAL (${nextIn(Prisma.sql`look.lane`, Prisma.sql`look.now`)}) head
    -- Each LIMIT keeps the planner from reading a whole table for a few rows.
    LEFT JOIN LATERAL (
      SELECT json_build_object('id', id, 'workspaceId', workspace_id, 'kind', kind, 'sealedConfig', sealed_config,
                               'configVersion', config_version, 'lastError', last_error) AS channel,
             paused_until AS "pausedUntil"
      FROM channels WHERE id = head.channel_id LIMIT 1
    ) channel ON true
    LEFT JOIN LATERAL (
      SELECT json_build_object('id', id, 'origin', origin, 'type', type, 'status', status, 'taskId', task_id,
                               'taskName', task_name, 'output', output) AS run,
             scheduled_for AS "scheduledFor", finished_at AS "runFinishedAt",
             (SELECT true FROM attachments WHERE run_id = runs.id LIMIT 1) IS NOT NULL AS "linksFiles"
      FROM runs WHERE id = head.run_id AND head.kind = 'result' LIMIT 1
    ) run ON true`;
  const byLane = new Map(heads.map((head) => [head.lane, head]));
  return looks.map(({ lane }) => byLane.get(lane) ?? null);
}
