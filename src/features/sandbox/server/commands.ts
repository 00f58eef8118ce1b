import { ModelGate } from "@/agent/model-gate";
import type { ToolContext } from "@/agent/tool-source";
import { AppError } from "@/lib/errors";
import { carried, hold } from "@/lib/private-data";
import { db } from "@/server/database/client";
import { processWide } from "@/server/process-wide";
import { settings } from "@/server/settings";
import { gatherInSlices } from "@/server/slices";
import { checkUndisturbed, type Entries } from "../rules";
import { writableScope } from "./access";
import { fileAt } from "./files";
import { privateFilesIn, sourcesNamedIn, sourcesOf } from "./private-files";
import { launch } from "./shell/launch";
import type { Ending } from "./shell/protocol";
import { readSkillContent, readSkillEntries } from "./skill-files";
import { changeSandbox, findSandboxId, readContent, readEntries } from "./store";

const MAX_COMMANDS_AT_ONCE = 4;

/** Workspaces take turns, and none gets every place. */
const gate = processWide("shell gate", () => new ModelGate(MAX_COMMANDS_AT_ONCE));

/** `refusal` says why a command that finished had none of its changes saved. */
export type CommandOutcome = Ending & { refusal?: AppError; replacedUploads?: string[] };

/** A command works on its own view of the files. Its changes are saved together when it exits, with whatever code. */
export async function runCommand(
  { owner: actor, agent, conversation, privateData }: ToolContext,
  command: string,
  signal: AbortSignal,
): Promise<CommandOutcome> {
  const conversationId = conversation.id;
  const leave = await gate.enter(actor.workspaceId, signal);
  try {
    const { CARILLON_MAX_SANDBOX_BYTES: limitBytes, CARILLON_MAX_COMMAND_SECONDS: seconds } = settings();
    const scope = await writableScope(db(), actor, { conversationId });
    const sandboxId = await findSandboxId(db(), scope);
    const entries = await readEntries(db(), sandboxId);
    const privateFiles = await privateFilesIn(conversationId);
    const skillEntries: Entries = agent.hasSkills ? await readSkillEntries(actor) : new Map();
    async function load(path: string): Promise<Buffer> {
      if (skillEntries.has(path)) return gatherInSlices(readSkillContent(actor, fileAt(skillEntries, path)));
      hold(privateData, sourcesOf(privateFiles, [path]));
      return gatherInSlices(readContent(sandboxId, fileAt(entries, path)));
    }
    const ending = await launch({ command, entries, skillEntries, limitBytes }, { seconds, signal, load });
    if (ending.kind !== "finished") return ending;
    const copied = ending.changes.flatMap((change) => (change.kind === "copy" ? change.from : []));
    hold(privateData, [
      ...sourcesOf(privateFiles, copied),
      ...sourcesNamedIn(privateFiles, ending.stdout + ending.stderr),
    ]);
    if (ending.changes.length === 0) return ending;

    return await changeSandbox(
      actor,
      conversationId,
      (current) => {
        signal.throwIfAborted();
        if (ending.spoiled) {
          throw new AppError("invalid", "sandbox.errors.halfCharacter", { values: { path: ending.spoiled } });
        }
        if (ending.limit)
          throw new AppError("too_large", "sandbox.errors.cutShort", { values: { limit: ending.limit } });
        checkUndisturbed(entries, current, ending.changes);
        return ending.changes;
      },
      carried(privateData.sources),
    ).then(
      (replacedUploads) => ({ ...ending, replacedUploads }),
      (error) => (error instanceof AppError ? { ...ending, refusal: error } : Promise.reject(error)),
    );
  } finally {
    leave();
  }
}
