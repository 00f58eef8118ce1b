import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import { lockWorkspace } from "@/access/workspace-lock";
import type { ById } from "@/lib/schemas";
import { withBinary } from "@/server/database/binary";
import { db, type Transaction, transaction } from "@/server/database/client";
import { refusal } from "../errors";
import { cleanPath, isClutter, MAIN_FILE } from "../folder";
import { WORKSPACE_LIMITS } from "../limits";
import type { AddOptions, NewSkill, SavedSkill, SkillView, UpdateSkill } from "../schema";
import { readSkillAside } from "./in-thread";
import { type ReadSkill, received } from "./read-skill";
import { countPins, loadSkill, readFiles, type SkillRow, toSkillView } from "./skills";
import { unzipSkill } from "./zip";

// Only admins change skills, since every member's runs follow them, as they do an agent's instructions.

export async function createSkill(actor: Actor, { files, replace }: NewSkill): Promise<SavedSkill> {
  authorize(actor, "agents:manage");
  return addSkill(actor, await readSkillAside(files.map(received), actor.locale), replace);
}

/** Calls `receive` for the zip only once the actor is known to be allowed. */
export async function uploadSkill(
  actor: Actor,
  { replace }: AddOptions,
  receive: () => Promise<Buffer>,
): Promise<SavedSkill> {
  authorize(actor, "agents:manage");
  return addSkill(actor, await readSkillAside(await unzipSkill(await receive()), actor.locale), replace);
}

export function addSkill(actor: Actor, skill: ReadSkill, replace = false): Promise<SavedSkill> {
  authorize(actor, "agents:manage");
  const { workspaceId } = actor;
  return transaction(async (tx) => {
    await lockWorkspace(tx, workspaceId);
    const old = replace ? await tx.skill.findFirst({ where: { workspaceId, name: skill.name } }) : null;
    return store(tx, actor, skill, old);
  });
}

export async function updateSkill(
  actor: Actor,
  { id, files = [], remove = [], version }: UpdateSkill,
): Promise<SavedSkill> {
  const old = await loadSkill(db(), actor, id);
  authorize(actor, "agents:manage");
  const written = files.map(received).map(({ path, content }) => ({ path: cleanPath(path), content }));
  const clutter = written.find(({ path }) => isClutter(path));
  if (clutter) throw refusal("pathOdd", { path: clutter.path });
  const gone = new Set([...remove.map(cleanPath), ...written.map(({ path }) => path)]);
  const all = [...(await readFiles(db(), old.id)).filter(({ path }) => !gone.has(path)), ...written];
  if (!all.some(({ path }) => path === MAIN_FILE)) throw refusal("noMainFile");
  // In its folder, so that one whose SKILL.md names none keeps its name.
  const inFolder = all.map(({ path, content }) => ({ path: `${old.name}/${path}`, content }));
  const skill = await readSkillAside(inFolder, actor.locale);

  return transaction(async (tx) => {
    await lockWorkspace(tx, actor.workspaceId);
    const current = await loadSkill(tx, actor, id);
    if (current.version !== (version ?? old.version)) throw refusal("changed", undefined, "conflict");
    const count = skill.name === old.name ? 0 : await countPins(tx, old);
    if (count > 0) throw refusal("renamePinned", { name: old.name, count }, "conflict");
    return store(tx, actor, skill, old);
  });
}

async function store(
  tx: Transaction,
  actor: Actor,
  { files, warnings, ...fields }: ReadSkill,
  old: SkillRow | null,
): Promise<SavedSkill> {
  const { workspaceId } = actor;
  const data = {
    ...fields,
    fileCount: files.length,
    bytes: files.reduce((sum, { content }) => sum + content.length, 0),
  };
  const others = await tx.skill.findMany({
    where: { workspaceId, ...(old && { id: { not: old.id } }) },
    select: { name: true, fileCount: true, bytes: true },
  });
  if (others.some(({ name }) => name === data.name)) throw refusal("nameTaken", { name: data.name }, "conflict");
  const total = (field: "fileCount" | "bytes"): number =>
    others.reduce((sum, other) => sum + other[field], data[field]);
  const { skills, files: fileCount, megabytes } = WORKSPACE_LIMITS;
  if (others.length >= skills || total("fileCount") > fileCount || total("bytes") > megabytes * 2 ** 20)
    throw refusal("workspaceFull", WORKSPACE_LIMITS, "too_large");

  const omit = { instructions: true } as const;
  const skill = await (old
    ? tx.skill.update({
        where: { id: old.id },
        data: { ...data, version: { increment: 1 }, files: { deleteMany: {} } },
        omit,
      })
    : tx.skill.create({ data: { ...data, workspaceId }, omit }));
  for (const { path, content } of files) {
    await withBinary(
      content,
      (standIn) => tx.$executeRaw`
        INSERT INTO skill_files (skill_id, path, content, bytes)
        VALUES (${skill.id}::uuid, ${path}, ${standIn}::bytea, ${content.length})`,
    );
  }
  await tellAgents(tx, workspaceId);
  await recordAudit(tx, actor, old ? "skill.edited" : "skill.created", [skill]);
  return { ...toSkillView(skill), warnings };
}

/** The tasks that pin it fail from now on, until they pin another or a skill has its name again. */
export function deleteSkill(actor: Actor, { id }: ById): Promise<SkillView> {
  return transaction(async (tx) => {
    await lockWorkspace(tx, actor.workspaceId);
    const skill = await loadSkill(tx, actor, id);
    authorize(actor, "agents:manage");
    await tx.skill.deleteMany({ where: { id: skill.id } });
    await tellAgents(tx, actor.workspaceId);
    await recordAudit(tx, actor, "skill.deleted", [skill]);
    return toSkillView(skill);
  });
}

async function tellAgents(tx: Transaction, workspaceId: string): Promise<void> {
  const hasSkills = (await tx.skill.count({ where: { workspaceId } })) > 0;
  await tx.agent.updateMany({ where: { workspaceId, hasSkills: !hasSkills }, data: { hasSkills } });
}
