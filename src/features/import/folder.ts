import JSON5 from "json5";
import { CHECKLIST, type FileName, LEFT_BEHIND, placeOf, type SourceFile } from "./files";
import { flag, word } from "./job";
import { mcpServersIn, type SourceMcpServer } from "./mcp-clients";
import { type Note, refusal } from "./notes";
import { personaOf } from "./persona";
import { type SourceSkill, skillsIn } from "./skill-files";

type Json = Record<string, unknown>;
type Files = Map<string, SourceFile>;

/** What a working folder says about one agent. Jobs and heartbeat are unchecked, so that each can be refused alone. */
export type SourceAgent = {
  name: string;
  /** False if QwenPaw did not load it, so that nothing of it ran. */
  wasOn: boolean;
  jobs: unknown[];
  plans: boolean;
  heartbeat: unknown;
  checklist: string | undefined;
  persona: string;
  skills: SourceSkill[];
  mcpServers: SourceMcpServer[];
  leftBehind: Note[];
};
export type Folder = { agents: SourceAgent[]; timezone: string | undefined; leftBehind: Note[] };

const DEFAULT = "default";
/** Every install has one, which answers questions about QwenPaw. */
const BUILT_IN_AGENT = /^(QwenPaw|CoPaw)_QA_Agent/;

function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function objectAt(value: unknown, ...path: string[]): Json | undefined {
  const found = path.reduce((outer, key) => (isObject(outer) ? outer[key] : undefined), value);
  return isObject(found) ? found : undefined;
}

/** A file that was edited by hand may have comments and trailing commas. JSON5 reads those, at 30 bytes a character. */
function parseLeniently(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return JSON5.parse(text);
  }
}

function parse({ path, text = "" }: SourceFile): unknown {
  try {
    return parseLeniently(text);
  } catch (error) {
    if (text.trim() === "") throw refusal("emptyFile", undefined, { path });
    const { lineNumber: line, columnNumber: column } = error as { lineNumber: number; columnNumber: number };
    throw refusal("notJson", undefined, { path, line, column });
  }
}

function readConfig(file: SourceFile | undefined): Json {
  if (!file) return {};
  const config = parse(file);
  if (!isObject(config)) throw refusal("notConfig", undefined, { path: file.path });
  return config;
}

/** Other schedulers also keep a jobs.json, whose jobs have none of these. */
function isQwenpaws(job: unknown): boolean {
  return isObject(job) && ["task_type", "dispatch", "request", "text"].some((key) => key in job);
}

function readJobs(file: SourceFile | undefined): unknown[] {
  if (!file) return [];
  const jobs = jobsIn(file);
  if (jobs.length > 0 && !jobs.some(isQwenpaws)) throw refusal("notQwenpaws", undefined, { path: file.path });
  return jobs;
}

/** Also takes what `cron list` and `cron get` print, and one job alone. */
function jobsIn(file: SourceFile): unknown[] {
  const content = parse(file);
  if (Array.isArray(content)) return content;
  if (isObject(content)) {
    if (Array.isArray(content.jobs)) return content.jobs;
    if (content.spec || content.schedule) return [content.spec ?? content];
  }
  throw refusal("notJobs", undefined, { path: file.path });
}

function isOn(value: unknown): boolean | undefined {
  return flag.safeParse(value).data;
}

function switchedOn(entries: Json | undefined): string[] {
  return Object.keys(entries ?? {}).filter((name) => name !== "console" && isOn(objectAt(entries, name)?.enabled));
}

const isSent = ({ files }: SourceSkill): boolean => files.every(({ file }) => (file.text ?? file.base64) !== undefined);

function leftBehindIn(files: Files, config: Json, skills: SourceSkill[], servers: SourceMcpServer[]): Note[] {
  const unbrought = (wanted: SourceSkill["state"]): string[] =>
    skills.filter((skill) => skill.state === wanted && !(wanted === "on" && isSent(skill))).map(({ name }) => name);
  const lists = {
    channels: switchedOn(objectAt(config, "channels")),
    mcp: servers.filter(({ url }) => url === undefined).map(({ name }) => name),
    skillsBuiltIn: unbrought("builtIn"),
    skillsOff: unbrought("off"),
    skillsTooLarge: unbrought("on"),
    model: [word.safeParse(objectAt(config, "active_model")?.model).data ?? []].flat(),
    ...Object.fromEntries(
      Object.entries(LEFT_BEHIND).map(([key, all]) => [key, all.filter((name) => files.has(name))]),
    ),
  };
  return Object.entries(lists)
    .filter(([, names]) => names.length > 0)
    .map(([key, names]) => ({ key: key as Note["key"], values: { names: names.join(", ") } }));
}

function readAgent(name: string, files: Files, root: Json, skills: SourceSkill[]): SourceAgent {
  const own = readConfig(files.get("agent.json"));
  // Before there were several agents, the root config held the one agent's settings.
  const legacy = name === DEFAULT ? root : {};
  const profiles = objectAt(root, "agents", "profiles");
  const profile = objectAt(profiles, name);
  const config = files.has("agent.json") ? own : legacy;
  const persona = personaOf(files, own.system_prompt_files ?? objectAt(legacy, "agents")?.system_prompt_files);
  const servers = mcpServersIn(objectAt(config, "mcp", "clients"));
  return {
    name,
    wasOn: profile ? isOn(profile.enabled) !== false : !profiles || name === DEFAULT,
    jobs: readJobs(files.get("jobs.json")),
    plans: isOn(objectAt(own, "plan")?.enabled) === true,
    heartbeat: own.heartbeat ?? objectAt(legacy, "agents", "defaults")?.heartbeat ?? undefined,
    checklist: files.get(CHECKLIST)?.text,
    persona: persona.text,
    skills: skills.filter((skill) => skill.state === "on" && isSent(skill)),
    mcpServers: servers.filter(({ url }) => url !== undefined),
    leftBehind: [...leftBehindIn(files, config, skills, servers), ...persona.leftBehind],
  };
}

function sortByAgent(sources: SourceFile[]): Map<string | null, Files> {
  const byAgent = new Map<string | null, Files>();
  for (const file of sources) {
    // A file that is sent alone holds jobs, whatever it has been renamed to.
    const alone = sources.length === 1 ? { agent: null, name: "jobs.json" satisfies FileName } : null;
    const place = placeOf(file.path) ?? alone;
    if (place) byAgent.set(place.agent, (byAgent.get(place.agent) ?? new Map()).set(place.name, file));
  }
  return byAgent;
}

/** `topAgent` gets the files that are in no agent's folder. Throws the refusal if any file can't be read. */
export function readFolder(sources: SourceFile[], topAgent?: string): Folder {
  const byAgent = sortByAgent(sources);
  const top: Files = byAgent.get(null) ?? new Map();
  const root = readConfig(top.get("config.json"));
  const leftBehind: Note[] = [];

  const topName = topAgent ?? word.safeParse(readConfig(top.get("agent.json")).id).data ?? DEFAULT;
  const newer: Files = byAgent.get(topName) ?? new Map();
  // An upgrade copies these into the agent's folder, and only that copy is used from then on.
  if (newer.has("jobs.json") && top.has("jobs.json")) leftBehind.push({ key: "olderJobs" });
  if (top.size > 0) byAgent.set(topName, new Map([...top, ...newer]));

  const skills = skillsIn(sources, sources);
  const skillsOf = (name: string): SourceSkill[] => skills.filter(({ agent }) => (agent ?? topName) === name);
  const agents = [...byAgent]
    .flatMap(([name, files]) => (name === null ? [] : readAgent(name, files, root, skillsOf(name))))
    .filter(({ name, jobs }) => jobs.length > 0 || !BUILT_IN_AGENT.test(name))
    .sort((a, b) => Number(b.name === DEFAULT) - Number(a.name === DEFAULT) || a.name.localeCompare(b.name));
  if (!sources.some(({ text }) => text !== undefined) || byAgent.size === 0) throw refusal("nothingFound");

  const elsewhere = Object.keys(objectAt(root, "agents", "profiles") ?? {}).filter((name) => !byAgent.has(name));
  if (elsewhere.length > 0) leftBehind.push({ key: "elsewhere", values: { names: elsewhere.join(", ") } });
  return { agents, timezone: word.safeParse(root.user_timezone).data, leftBehind };
}
