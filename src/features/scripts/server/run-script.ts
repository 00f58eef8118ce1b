import { createHash } from "node:crypto";
import type { InnerCall, ParentStep, Stop } from "@/agent/parent-tool";
import type { Step } from "@/ledger/steps";
import { settings } from "@/server/settings";
import { MAX_ARGUMENTS_MB, MAX_CALLS, MAX_JOURNAL_MB, MAX_LOG_CHARS, MAX_MEMORY_MB } from "../limits";
import { toInnerCall } from "./calls";
import { execute } from "./execute";
import type { Limit, Script } from "./thread/protocol";

const MB = 2 ** 20;
const DIVERGED =
  "It was replayed after a wait or a restart, and asked for something other than before. That call was not made.";

type Failure = { error: string; line?: number };
export type ScriptResult = { log: string; end: { returned: string | null } | Failure | Stop };

function describeLimit(limit: Limit): string {
  const limits = {
    time: `${settings().CARILLON_MAX_SCRIPT_SECONDS} s of computing time`,
    memory: `${MAX_MEMORY_MB} MB of memory`,
    stack: "its stack: the recursion or nesting is too deep",
    log: `${MAX_LOG_CHARS} characters of log`,
    calls: `${MAX_CALLS} calls in a run`,
  };
  return `It was stopped at the limit of ${limits[limit]}.`;
}

/** Why the run has no room for one more call, if it hasn't. */
function refusalOf({ name, input }: InnerCall, steps: Step[]): string | undefined {
  const made = steps.flatMap((step) => (step.kind === "tool" && step.content.inner) || []);
  const total = (size: "argumentBytes" | "replyBytes"): number => made.reduce((sum, call) => sum + call[size], 0);
  if (made.length >= MAX_CALLS) return describeLimit("calls");
  if (total("argumentBytes") + Buffer.byteLength(JSON.stringify([name, input])) > MAX_ARGUMENTS_MB * MB)
    return `It was stopped at the limit of ${MAX_ARGUMENTS_MB} MB of tools' arguments in a run. files.write is not counted.`;
  if (total("replyBytes") > MAX_JOURNAL_MB * MB)
    return `It was stopped at the limit of ${MAX_JOURNAL_MB} MB of results in a run.`;
  return undefined;
}

/** Everything here is the same on each replay. */
function scriptOf(code: string, { context: { run, owner }, index, startedAt, memo }: ParentStep): Script {
  // The owner may move while it waits.
  memo.timezone ??= owner.timezone;
  const hash = createHash("sha256").update(`${run.id}:${index}`).digest();
  return {
    code,
    run: { dueAt: run.scheduledFor.toISOString(), timezone: memo.timezone as string, input: run.payload },
    seed: [0, 4, 8, 12].map((start) => hash.readInt32LE(start)),
    startedAt: +startedAt,
  };
}

/** Runs the code as this step of a run, with each of its calls as an inner step. */
export async function runScript(code: string, step: ParentStep, signal: AbortSignal): Promise<ScriptResult> {
  const { log, end } = await execute<Failure | Stop>({
    script: scriptOf(code, step),
    ownerId: step.context.run.ownerId,
    signal,
    async answer(asking, position) {
      const call = toInnerCall(asking);
      const error = position >= step.calls.length && refusalOf(call, step.context.steps);
      if (error) return { stop: { error } };
      const reply = await step.call(position, call);
      if (reply === "diverged") return { stop: { error: DIVERGED } };
      return "stop" in reply ? { stop: reply } : reply;
    },
  });
  if ("limit" in end) return { log, end: { error: describeLimit(end.limit), line: end.line } };
  return { log, end: "stop" in end ? end.stop : end };
}
