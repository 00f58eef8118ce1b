import { type Command, Option } from "commander";
import { HEARTBEAT_TARGETS, type HeartbeatTarget } from "@/features/heartbeat/options";
import type { AgentWithHeartbeat, HeartbeatChanges, HeartbeatView } from "@/features/heartbeat/schema";
import { type ConnectionOptions, clientCommand, connect } from "../connection";
import { UsageError } from "../errors";
import { readTextFile } from "../files";
import { examples } from "../help";
import { parseHours } from "../hours";
import { findAgentId } from "../lookup";
import { oneLine, plainText, printJson } from "../output";
import { wholeNumber } from "../qwenpaw/job-flags";

type ShowOptions = ConnectionOptions & { agentId: string; json?: boolean };
type SetOptions = ShowOptions & {
  enabled?: boolean;
  every?: string;
  target?: HeartbeatTarget;
  activeHours?: string;
  allowGroupChats?: boolean;
  timeout?: number;
  checklist?: string;
  file?: string;
  edit?: boolean;
};

const SET_EXAMPLES = [
  "carillon heartbeat set --enabled --every 1h --active-hours 08:00-22:00",
  "carillon heartbeat set --agent-id Stores --file HEARTBEAT.md",
  "carillon heartbeat set --edit",
];

export function addHeartbeat(program: Command): void {
  const heartbeat = program
    .command("heartbeat")
    .description("show or set an agent's heartbeat")
    .addHelpText("after", examples("carillon heartbeat", ...SET_EXAMPLES));
  const subcommand = (name: string, options?: { isDefault: boolean }): Command =>
    clientCommand(heartbeat, name, options)
      .option("--agent-id <name>", "the agent's name or id", "default")
      .option("--json", "print JSON on a terminal too");

  subcommand("show", { isDefault: true })
    .description("show its settings and checklist")
    .addHelpText("after", examples("carillon heartbeat show | jq -j .checklist > HEARTBEAT.md"))
    .action(show);

  subcommand("set")
    .description("change the settings that you name")
    .option("--enabled", "turn it on")
    .option("--no-enabled", "turn it off")
    .option("--every <interval>", "such as 30m or 2h, or five-field cron")
    .addOption(new Option("--target <target>", "where its replies go").choices(HEARTBEAT_TARGETS))
    .option("--active-hours <range>", "such as 08:00-22:00, or none")
    .option("--timeout <seconds>", "the longest that a beat may work", wholeNumber)
    .option("--allow-group-chats", "let the target `last` be a group")
    .option("--no-allow-group-chats", "keep it out of groups")
    .addOption(new Option("--checklist <text>", "the checklist").conflicts(["file", "edit"]))
    .addOption(
      new Option("-f, --file <path>", "read the checklist from a file, or - for standard input").conflicts("edit"),
    )
    .option("--edit", "open the checklist in $EDITOR")
    .addHelpText("after", examples(...SET_EXAMPLES))
    .action(set);
}

async function show(options: ShowOptions): Promise<void> {
  const client = connect(options);
  const agent = await client.get<AgentWithHeartbeat>(`/agents/${await findAgentId(client, options.agentId)}`);
  print(agent.heartbeat, options);
}

async function set(options: SetOptions): Promise<void> {
  const { enabled, every, target, allowGroupChats, file, edit } = options;
  const activeHours = options.activeHours === undefined ? undefined : parseHours(options.activeHours);
  const checklist = file === undefined ? options.checklist : await readTextFile(file);
  const changes = { enabled, every, target, allowGroupChats, activeHours, checklist, timeoutSeconds: options.timeout };
  if (!edit && Object.values(changes).every((value) => value === undefined))
    throw new UsageError("Name a setting to change. `carillon heartbeat set --help` lists them.");

  const client = connect(options);
  const path = `/agents/${await findAgentId(client, options.agentId)}`;
  const save = async (heartbeat: HeartbeatChanges): Promise<void> =>
    print((await client.patch<AgentWithHeartbeat>(path, { heartbeat })).heartbeat, options);
  if (!edit) return save(changes);

  const { checklist: present, version } = (await client.get<AgentWithHeartbeat>(path)).heartbeat;
  const { editChecklist } = await import("../editor");
  await editChecklist(present, (edited) => save({ ...changes, checklist: edited, version }));
}

function print(heartbeat: HeartbeatView, { json }: ShowOptions): void {
  if (json || !process.stdout.isTTY) printJson(heartbeat);
  else console.log(describe(heartbeat));
}

function describe(heartbeat: HeartbeatView): string {
  const { enabled, statusReason, every, activeHours, timezone, target, nextRunAt, owner, checklist } = heartbeat;
  const off = statusReason ? `off: ${statusReason}` : "off";
  const rows = {
    Heartbeat: enabled ? "on" : off,
    Every: every,
    Hours: `${activeHours ? `${activeHours.start}-${activeHours.end}` : "all day"} (${timezone})`,
    Target: target,
    Next: nextRunAt && new Date(nextRunAt).toLocaleString("sv", { timeZone: timezone }),
    Owner: owner?.name,
  };
  return [
    ...Object.entries(rows).flatMap(([label, value]) => (value ? label.padEnd(11) + oneLine(value) : [])),
    "",
    checklist.trim() ? plainText(checklist).trimEnd() : "The checklist is empty, so a beat calls no model.",
  ].join("\n");
}
