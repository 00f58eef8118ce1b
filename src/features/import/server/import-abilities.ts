import { authorize } from "@/access/actor";
import { estimateTokens } from "@/agent/tokens";
import { updateAgent } from "@/features/agents/server/agents";
import { saveMcpServerSchema } from "@/features/integrations/kinds/mcp/schema";
import { listConnectionNames, saveConnection, testConnection } from "@/features/integrations/server/connections/manage";
import { serviceUrl } from "@/features/integrations/server/urls";
import { readSkillAside } from "@/features/skills/server/in-thread";
import { received } from "@/features/skills/server/read-skill";
import { addSkill } from "@/features/skills/server/save";
import type { Agent } from "@/generated/prisma/client";
import { storableText } from "@/lib/storable-text";
import { db } from "@/server/database/client";
import { checkPrompt } from "@/server/limits";
import type { SourceMcpServer } from "../mcp-clients";
import { type Note, refusal } from "../notes";
import type { SourceSkill } from "../skill-files";
import type { ImportContext } from "./import-jobs";
import { type Result, requireAdmin } from "./result";
import { inWords } from "./save-job";

// An agent's persona, skills and MCP servers. Whatever is here already stays as it is.

export async function addPersona(run: ImportContext, persona: string, agent: Agent | null): Promise<Result> {
  const { actor } = run;
  const instructions = storableText(persona);
  if (!instructions) return null;
  if (agent?.instructions.trim()) {
    const notes: Note[] = agent.instructions === instructions ? [] : [{ key: "instructionsKept" }];
    return { outcome: "present", notes: inWords(notes, actor.locale) };
  }
  requireAdmin(run);
  checkPrompt("instructions", instructions);
  if (agent && !run.dryRun) await updateAgent(actor, { id: agent.id, instructions });
  const note: Note = { key: "instructionsShared", values: { tokens: estimateTokens(instructions) } };
  return { outcome: "added", notes: inWords([note], actor.locale) };
}

export async function importSkill(run: ImportContext, source: SourceSkill): Promise<Result> {
  const { actor } = run;
  const files = source.files.map(({ path, file }) => received({ ...file, path: `${source.name}/${path}` }));
  const skill = await readSkillAside(files, actor.locale);
  const key = `skill ${skill.name}`;
  const stored = await db().skill.findFirst({ where: { workspaceId: actor.workspaceId, name: skill.name } });
  const known = stored?.instructions ?? run.abilities.get(key);
  if (known !== undefined)
    return {
      outcome: "present",
      notes: known === skill.instructions ? [] : inWords([{ key: "skillKept" }], actor.locale),
    };
  requireAdmin(run);
  if (!run.dryRun) await addSkill(actor, skill);
  run.abilities.set(key, skill.instructions);
  return { outcome: "added", notes: skill.warnings };
}

/** It arrives as the importer's own, since it has their keys. */
export async function addMcpServer(
  run: ImportContext,
  { name, url = "", ...source }: SourceMcpServer,
): Promise<Result> {
  const { actor } = run;
  const key = `mcp ${name}`;
  const isStored = (await listConnectionNames(actor)).some((other) => other.kind === "mcp" && other.name === name);
  if (isStored || run.abilities.has(key)) {
    const differs = (run.abilities.get(key) ?? url) !== url;
    return { outcome: "present", notes: differs ? inWords([{ key: "mcpKept" }], actor.locale) : [] };
  }
  authorize(actor, "connections:own");
  // Or a file could name one of the operator's programs.
  if (!/^https?:\/\//i.test(url)) throw refusal("mcpAddress");
  const headers = Object.entries(source.headers).filter(([, value]) => value.trim() !== "");
  const [variable] = headers.flatMap(([, value]) => /\$\{\w+\}|(?<!\S)\$[A-Z_]\w*/.exec(value) ?? []);
  if (variable) throw refusal("mcpVariable", undefined, { variable });
  const input = saveMcpServerSchema.parse({
    kind: "mcp",
    name,
    url: serviceUrl("url", url).href,
    headers: headers.map((header) => header.join(": ")).join("\n"),
    sharing: "personal",
  });

  const notes: Note[] = [{ key: source.signsIn ? "mcpSignIn" : "mcpPersonal" }];
  const saved = run.dryRun ? null : await saveConnection(actor, input);
  run.abilities.set(key, url);
  // Only a test lists its tools.
  const tested = saved && !source.signsIn ? await testConnection(actor, saved) : null;
  if (tested && tested.outcome !== "passed") notes.push({ key: "mcpUntested", values: { why: tested.message } });
  return { outcome: "added", notes: inWords(notes, actor.locale) };
}
