import { asOf } from "@/agent/extension";
import type { InnerCall, ParentStep, Stop } from "@/agent/parent-tool";
import { changesOf } from "@/features/runs/changes";
import type { ScriptMemo } from "@/features/runs/schema";
import { scriptInputOf } from "@/features/runs/server/event-input";
import type { Step } from "@/ledger/steps";
import { MAX_ARGUMENTS_MB, MAX_CALLS, MAX_JOURNAL_MB } from "../limits";
import { toInnerCall } from "./calls";
import { describeLimit, playScript, type ScriptError, seedOf } from "./play-script";
import type { StateChange } from "./run-state";
import { NO_STATE } from "./state";
import type { Script } from "./thread/protocol";

const MB = 2 ** 20;
const DIVERGED =
  "It was replayed after a wait or a restart, and asked for something other than before. That call was not made.";

type Memo = ScriptMemo & { timezone?: string; state?: StateChange };

/** Why the run has no room for one more call, if it hasn't. */
function refusalOf({ name, input }: InnerCall, steps: Step[]): string | undefined {
  const made = steps.flatMap((step) => (step.kind === "tool" && step.content.inner) || []);
  const total = (size: "argumentBytes" | "replyBytes"): number => made.reduce((sum, call) => sum + call[size], 0);
  if (made.length >= MAX_CALLS) return describeLimit("calls");
  if (total("argumentBytes") + Buffer.byteLength(JSON.stringify([name, input])) > MAX_ARGUMENTS_MB * MB)
    return describeLimit("arguments");
  if (total("replyBytes") > MAX_JOURNAL_MB * MB)
    return `It was stopped at the limit of ${MAX_JOURNAL_MB} MB of results in a run.`;
  return undefined;
}

/** Everything here is the same on each replay. */
async function scriptOf(code: string, { context, index, startedAt, memo }: ParentStep): Promise<Omit<Script, "state">> {
  const { run, owner, steps } = context;
  const then = await asOf(context);
  // The owner may move while it waits.
  memo.timezone ??= owner.timezone;
  const timezone = memo.timezone as string;
  return {
    code,
    run: {
      dueAt: run.scheduledFor.toISOString(),
      timezone,
      ...(await scriptInputOf(run)),
      changes: then ? then.changes : changesOf(steps),
    },
    seed: seedOf(`${run.id}:${index}`),
    startedAt: +(then?.at ?? startedAt),
  };
}

/**
 * Runs the code as this step of a run, with each of its calls as an inner step. Its log, its error's line and any
 * change to `state` go in the step's memo.
 */
export async function runScript(
  code: string,
  state: StateChange | null,
  step: ParentStep,
  signal: AbortSignal,
): Promise<{ returned: string | null } | ScriptError | Stop> {
  const memo: Memo = step.memo;
  const script = await scriptOf(code, step);
  // In a run that relives the past, the script's clock goes on from then.
  const behindMs = +step.startedAt - script.startedAt;
  const played = await playScript<ScriptError | Stop>({
    script: { ...script, state: (state ?? NO_STATE).json },
    ownerId: step.context.run.ownerId,
    signal,
    onLog(log) {
      // A replay says it all again.
      if (log.length <= (memo.log?.length ?? 0)) return;
      memo.log = log;
      step.saveMemoSoon();
    },
    async answer(asking, position) {
      const call = toInnerCall(asking);
      const error = position >= step.calls.length && refusalOf(call, step.context.steps);
      if (error) return { stop: { error } };
      const reply = await step.call(position, call);
      if (reply === "diverged") return { stop: { error: DIVERGED } };
      return "stop" in reply ? { stop: reply } : { ...reply, settledAt: reply.settledAt - behindMs };
    },
  });
  const end = "stop" in played.end ? played.end.stop : played.end;
  memo.log = played.log;
  if ("error" in end) memo.errorLine = end.line;
  if ("state" in end && state && end.state !== state.json) memo.state = { ...state, json: end.state };
  return end;
}
