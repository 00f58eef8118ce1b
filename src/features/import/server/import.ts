import { type Actor, authorize } from "@/access/actor";
import { db } from "@/server/database/client";
import { settings } from "@/server/settings";
import { readFolder } from "../folder";
import type { Note } from "../notes";
import type { ImportReport, ImportRequest } from "../schema";
import { findAgent } from "./find-agent";
import { importAgent } from "./import-agent";
import { inWords } from "./save-job";

/** Reads every file before it changes anything. It only ever adds, so one that is cut short can simply be repeated. */
export async function importQwenpaw(actor: Actor, input: ImportRequest, now = new Date()): Promise<ImportReport> {
  authorize(actor, "task:create");
  const { files, agent, dryRun = false, enable = false } = input;
  const folder = readFolder(files, agent && ((await findAgent(actor, agent))?.name ?? agent));

  const { taskCount } = await db().workspace.findUniqueOrThrow({ where: { id: actor.workspaceId } });
  const run = { actor, dryRun, enable, now, room: settings().CARILLON_MAX_TASKS - taskCount, added: new Set<string>() };
  const agents: ImportReport["agents"] = [];
  for (const source of folder.agents) {
    const notes: Note[] = source.wasOn ? source.leftBehind : [{ key: "agentWasOff" }, ...source.leftBehind];
    const items = await importAgent(run, source, folder.timezone);
    agents.push({ name: source.name, items, leftBehind: inWords(notes, actor.locale) });
  }
  return { dryRun, agents, leftBehind: inWords(folder.leftBehind, actor.locale) };
}
