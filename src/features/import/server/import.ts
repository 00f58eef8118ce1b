import { authorize } from "@/access/actor";
import type { Caller } from "@/access/caller";
import { db } from "@/server/database/client";
import { settings } from "@/server/settings";
import type { Note } from "../notes";
import type { ImportReport, ImportRequest } from "../schema";
import { findAgent } from "./find-agent";
import { importAgent } from "./import-agent";
import { readFolderAside } from "./in-thread";
import { inWords } from "./save-job";

/** Reads every file before it changes anything. It only ever adds, so one that is cut short can simply be repeated. */
export async function importQwenpaw(caller: Caller, input: ImportRequest): Promise<ImportReport> {
  const now = caller.clock();
  authorize(caller, "task:create");
  const { files, agent, dryRun = false, enable = false } = input;
  const folder = await readFolderAside(files, agent && ((await findAgent(caller, agent))?.name ?? agent));

  const { taskCount } = await db().workspace.findUniqueOrThrow({ where: { id: caller.workspaceId } });
  const run = {
    actor: caller,
    dryRun,
    enable,
    now,
    room: settings().CARILLON_MAX_TASKS - taskCount,
    added: new Set<string>(),
    abilities: new Map<string, string>(),
  };
  const agents: ImportReport["agents"] = [];
  for (const source of folder.agents) {
    const notes: Note[] = source.wasOn ? source.leftBehind : [{ key: "agentWasOff" }, ...source.leftBehind];
    const items = await importAgent(run, source, folder.timezone);
    agents.push({ name: source.name, items, leftBehind: inWords(notes, caller.locale) });
  }
  return { dryRun, agents, leftBehind: inWords(folder.leftBehind, caller.locale) };
}
