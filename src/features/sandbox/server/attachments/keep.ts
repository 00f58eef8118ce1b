import type { Run } from "@/generated/prisma/client";
import type { WrittenRun } from "@/ledger/progress";
import type { FileLink } from "@/lib/file-links";
import type { Database, Transaction } from "@/server/database/client";
import { settings } from "@/server/settings";
import { type Candidate, type Choice, chooseAttachments, type Room } from "../../attachments";
import { digestOf } from "../parts";

/** An answer's links, and the sandbox that they lead to. Null if the run has none. */
type Linked = { sandboxId: string | null; links: FileLink[]; room: Room };

/** Runs that end together don't see each other's files, so a workspace can pass its limit by that much. */
export async function roomIn(tx: Database, workspaceId: string): Promise<Room> {
  const { CARILLON_MAX_ATTACHMENT_BYTES: run, CARILLON_MAX_WORKSPACE_ATTACHMENT_BYTES: limit } = settings();
  const [{ used }] = await tx.$queryRaw<[{ used: number }]>`
    SELECT coalesce(sum(bytes), 0)::float8 AS used FROM attachment_contents WHERE workspace_id = ${workspaceId}::uuid`;
  return { run, workspace: limit - used };
}

/** What would be kept now, and the sources of the private data in it. */
export async function planAttachments(
  tx: Database,
  { id: runId, origin }: Pick<Run, "id" | "origin">,
  { sandboxId, links, room }: Linked,
): Promise<{ choices: Choice[]; privateData: string[] }> {
  // In a chat, each message is a run, and an earlier one's file is no surprise.
  const rows = await tx.$queryRaw<(Candidate & { path: string; privateData: string[] })[]>`
    SELECT path, bytes, private_data AS "privateData",
           ${runId}::uuid = ANY(writers[1 : cardinality(writers) - 1]) AS "isOverwritten",
           ${origin !== "chat"} AND coalesce(writers[cardinality(writers)] <> ${runId}::uuid, false) AS "isFromEarlierRun"
    FROM sandbox_files
    WHERE sandbox_id = ${sandboxId}::uuid AND path = ANY(${links.map(({ path }) => path)}::text[]) AND content IS NOT NULL`;
  const files = new Map(rows.map((file) => [file.path, file]));
  const choices = chooseAttachments(links, files, room);
  const kept = choices.flatMap((choice) => ("name" in choice && files.get(choice.path)) || []);
  return { choices, privateData: kept.flatMap(({ privateData }) => privateData) };
}

/** Copies the linked files to the run, inside the database. */
export async function keepAttachments(tx: Transaction, run: WrittenRun, linked: Linked): Promise<void> {
  const { sandboxId } = linked;
  // Writers wait, so that the files stay as they were when they were chosen.
  await tx.$executeRaw`SELECT FROM sandboxes WHERE id = ${sandboxId}::uuid FOR NO KEY UPDATE`;
  const { choices } = await planAttachments(tx, run, linked);
  await tx.$executeRaw`
    WITH chosen AS (
      SELECT * FROM json_to_recordset(${JSON.stringify(choices.map((choice, position) => ({ ...choice, position })))}::json)
        AS chosen(position int, path text, name text, bytes int, omission omission, "isFromEarlierRun" boolean)
    ), kept AS (
      UPDATE sandbox_files SET attached_at = clock_timestamp()
      WHERE sandbox_id = ${sandboxId}::uuid AND path IN (SELECT path FROM chosen WHERE name IS NOT NULL)
      RETURNING path, content, parts_id, bytes AS size,
        encode(sha256(uuid_send(${run.workspaceId}::uuid) || ${digestOf("sandbox_files")}), 'hex') AS hash
    ), stored AS (
      INSERT INTO attachment_contents (hash, content, parts_id, workspace_id, bytes)
      SELECT DISTINCT ON (hash) hash, content, parts_id, ${run.workspaceId}::uuid, size FROM kept ORDER BY hash
      -- It changes nothing, but locks the row against being dropped with its last other attachment.
      ON CONFLICT (hash) DO UPDATE SET hash = excluded.hash WHERE false
    )
    INSERT INTO attachments (run_id, position, path, name, bytes, hash, omission, is_from_earlier_run)
    SELECT ${run.id}::uuid, position, path, name, bytes, hash, omission, coalesce("isFromEarlierRun", false)
    FROM chosen LEFT JOIN kept USING (path)`;
}
