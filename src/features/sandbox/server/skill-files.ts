import type { Actor } from "@/access/actor";
import { AppError } from "@/lib/errors";
import { db } from "@/server/database/client";
import { parentOf, SKILLS_FOLDER } from "../paths";
import type { Entries, Entry } from "../rules";
import { PART_BYTES } from "./parts";

// Every sandbox shows its workspace's skills. Their files are read where they are stored, and are in none of its rows.

const skillAt = (path: string): string | undefined => path.split("/")[2];

/** With their folders: those of the skill that `path` is in, or else of all. */
export async function readSkillEntries({ workspaceId }: Actor, path = SKILLS_FOLDER): Promise<Entries> {
  const name = skillAt(path) ?? null;
  const files = await db().$queryRaw<Entry[]>`
    SELECT concat_ws('/', ${SKILLS_FOLDER}::text, name, path) AS path, false AS "isFolder", skill_files.bytes,
           (extract(epoch FROM updated_at) * 1000)::float8 AS version
    FROM skills JOIN skill_files ON skill_id = id
    WHERE workspace_id = ${workspaceId}::uuid AND name = coalesce(${name}::text, name)
    ORDER BY 1`;
  const entries: Entries = new Map();
  function add(entry: Entry): void {
    const parent = parentOf(entry.path);
    if (entry.path !== SKILLS_FOLDER && !entries.has(parent)) add({ ...entry, path: parent, isFolder: true, bytes: 0 });
    entries.set(entry.path, entry);
  }
  files.forEach(add);
  return entries;
}

/** Fails rather than mix two versions of a skill. */
export async function* readSkillContent(
  { workspaceId }: Actor,
  { path, bytes, version }: Entry,
): AsyncGenerator<Buffer> {
  for (let start = 0; start < bytes; start += PART_BYTES) {
    const [row] = await db().$queryRaw<{ slice: string }[]>`
      SELECT encode(substring(content FROM ${start + 1}::int FOR ${PART_BYTES}::int), 'base64') AS slice
      FROM skills JOIN skill_files ON skill_id = id
      WHERE workspace_id = ${workspaceId}::uuid AND name = ${skillAt(path)} AND updated_at = ${new Date(version)}
        AND path = ${path.split("/").slice(3).join("/")}`;
    if (!row) throw new AppError("conflict", "sandbox.errors.disturbed", { values: { path } });
    yield Buffer.from(row.slice, "base64");
  }
}
